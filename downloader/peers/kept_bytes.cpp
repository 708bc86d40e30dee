#include "downloader/peers/kept_bytes.hpp"

#include "core/files.hpp"
#include "core/path.hpp"

namespace sprout::downloader {
namespace {

constexpr uint64_t kKeptSegmentSize = 4'000'000;

}  // namespace

KeptBytes::KeptBytes(const std::string& folder) : folder_(folder), index_(folder, join(folder, "kept-index")) {
  make_folders(folder_);
  for (const std::string& name : os::list(folder_)) {
    if (const std::optional<uint32_t> segment = segment_number(name))
      sizes_[*segment] = os::info(join(folder_, name)).value_or(os::FileInfo()).size;
  }
}

// Each run starts a segment, as the last one's may have a torn end.
void KeptBytes::add(const PackId& pack, uint64_t offset, ByteView bytes) {
  if (!newest_ || sizes_.rbegin()->second >= kKeptSegmentSize) {
    const uint32_t segment = sizes_.empty() ? 1 : sizes_.rbegin()->first + 1;
    newest_.emplace(segment_path(folder_, segment), os::Open::create);
    sizes_[segment] = 0;
  }
  const Location origin{pack, static_cast<uint32_t>(offset), static_cast<uint32_t>(bytes.size())};
  Bytes record;
  append_record(record, {.size = origin.wire_size}, bytes, &origin);
  newest_->write_at(sizes_.rbegin()->second, record);
  sizes_.rbegin()->second += record.size();
}

void KeptBytes::trim(uint64_t cap) {
  while (size() > cap) {
    if (sizes_.size() == 1) newest_.reset();
    os::remove(segment_path(folder_, sizes_.begin()->first));
    sizes_.erase(sizes_.begin());
  }
  while (index_.catch_up()) {
  }
}

uint64_t KeptBytes::size() const {
  uint64_t total = 0;
  for (const auto& [segment, size] : sizes_) total += size;
  return total;
}

}  // namespace sprout::downloader
