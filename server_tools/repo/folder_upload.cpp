#include "server_tools/repo/folder_upload.hpp"

#include <utility>

#include "core/draft_name.hpp"
#include "core/error.hpp"
#include "core/path.hpp"
#include "core/units.hpp"

namespace sprout::ops {
namespace {

constexpr uint32_t kOpenFile = 0644;
constexpr uint64_t kWriteBackEvery = 2 << 20;
constexpr int64_t kLongestWriteSeconds = 3600;

}  // namespace

FolderUpload::FolderUpload(std::string folder, os::CacheShare& cache_share)
    : folder_(std::move(folder)),
      cache_share_(cache_share),
      path_(join(folder_, draft_name())),
      file_(std::in_place, path_, os::Open::create, kOpenFile) {}

FolderUpload::~FolderUpload() {
  file_.reset();
  try {
    if (!path_.empty()) os::remove(path_);
  } catch (const std::exception&) {  // gc removes it
  }
}

void FolderUpload::append(ByteView bytes) {
  const os::File& file = file_.value();
  if (size_ == 0) {
    file.lock(os::Lock::exclusive);  // so that gc leaves it, however long the next part takes
    os::set_mode(path_, kOpenFile);
  }
  file.write_at(size_, bytes);
  const uint64_t before = std::exchange(size_, size_ + bytes.size());
  if (before / kWriteBackEvery < size_ / kWriteBackEvery) file.start_sync();
}

Bytes FolderUpload::read() const {
  Bytes bytes(static_cast<size_t>(size_), '\0');
  file_.value().read_at(0, bytes);
  return bytes;
}

bool FolderUpload::finish(const std::string& object) {
  const std::string path = join(folder_, name_of(object));
  const bool is_new = !os::info(path);
  if (is_new) file_.value().sync();
  if (is_new && !cache_share_.fits(size_)) os::forget_cached(file_.value());
  file_.reset();
  const bool moved = is_new && os::rename_if_free(path_, path);
  if (!moved) os::remove(path_);
  path_.clear();
  os::sync_folder(folder_);  // an earlier writer may have been killed before it did
  return moved;
}

bool is_abandoned_draft(const std::string& path, const os::FileInfo& info) {
  if (!name_of(path).starts_with(kDraftPrefix)) return false;
  if (unix_time() - info.modified / 1'000'000'000 <= kLongestWriteSeconds) return false;
  // A draft that others may not read yet was never locked.
  if ((info.mode & kOpenFile) != kOpenFile) return true;
  const std::optional<os::File> file = os::File::open_if_exists(path);
  return file && file->try_lock(os::Lock::shared);
}

}  // namespace sprout::ops
