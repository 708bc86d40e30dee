#include "server_tools/publish/spool.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kWriteSize = 500'000;

}  // namespace

uint64_t Spool::add(ByteView bytes) {
  const std::lock_guard lock(mutex_);
  if (latest_.size() >= kWriteSize) {
    if (!file_) file_ = os::File::temporary(repo_.scratch_folder());
    file_->write_at(file_size_, latest_);
    file_size_ += latest_.size();
    latest_.clear();
  }
  latest_ += bytes;
  return file_size_ + latest_.size() - bytes.size();
}

Bytes Spool::read(uint64_t offset, size_t size) const {
  if (const std::lock_guard lock(mutex_); offset >= file_size_) return latest_.substr(offset - file_size_, size);
  Bytes bytes(size, '\0');
  file_.value().read_at(offset, bytes);
  return bytes;
}

}  // namespace sprout::ops
