#include "server_tools/repo/chunk_cache.hpp"

namespace sprout::ops {

bool ChunkCache::has(const Hash& hash) const {
  const std::lock_guard lock(mutex_);
  return places_.contains(hash);
}

std::optional<Bytes> ChunkCache::find(const Hash& hash) const {
  const std::lock_guard lock(mutex_);
  const auto found = places_.find(hash);
  if (found == places_.end()) return std::nullopt;
  Bytes bytes(static_cast<size_t>(found->second.size()), '\0');
  file_.value().read_at(found->second.begin, bytes);
  return bytes;
}

void ChunkCache::add(const Hash& hash, ByteView bytes) {
  const std::lock_guard lock(mutex_);
  if (places_.contains(hash)) return;
  if (!file_) file_ = os::File::temporary(folder_);
  file_->write_at(size_, bytes);
  places_[hash] = {size_, size_ + bytes.size()};
  size_ += bytes.size();
}

}  // namespace sprout::ops
