#include "core/bulk_bytes.hpp"

namespace sprout {
namespace {

constexpr size_t kMostInMemory = 12'000'000;
constexpr size_t kWriteSize = 500'000;

}  // namespace

BulkBytes::BulkBytes(const os::File& file) {
  const uint64_t size = file.info().size;
  if (size > kMostInMemory) {
    mapping_.emplace(file.native(), size, os::Access::read);
    file_size_ = size;
  } else {
    latest_.resize(static_cast<size_t>(size));
    latest_.resize(file.read_at(0, latest_));
  }
}

void BulkBytes::append(ByteView bytes) {
  latest_ += bytes;
  if (latest_.size() > (file_ ? kWriteSize : kMostInMemory)) spill();
}

void BulkBytes::spill() {
  mapping_.reset();
  if (!file_) file_ = os::File::temporary(folder_);
  file_->write_at(file_size_, latest_);
  file_size_ += latest_.size();
  Bytes().swap(latest_);
}

ByteView BulkBytes::view() {
  if (file_size_ == 0) return latest_;
  if (!latest_.empty()) spill();
  if (!mapping_) mapping_.emplace(file_.value().native(), file_size_, os::Access::read);
  return mapping_->view();
}

}  // namespace sprout
