#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <set>

#include "core/os/errno_posix.hpp"
#include "core/os/file.hpp"
#include "core/os/nearby_paths_posix.hpp"
#include "core/os/page_cache.hpp"
#include "core/os/replace.hpp"
#include "core/path.hpp"

namespace sprout::os {
namespace {

int fd(const File& file) { return static_cast<int>(file.native()); }

int open_path(const std::string& path, Open how, uint32_t mode) {
  int flags = O_RDONLY;
  if (how == Open::edit) flags = O_RDWR | O_NOFOLLOW;
  if (how == Open::edit_or_create) flags = O_RDWR | O_CREAT | O_NOFOLLOW;
  if (how == Open::create) flags = O_RDWR | O_CREAT | O_EXCL;
  if (how == Open::append) flags = O_WRONLY | O_CREAT | O_APPEND;
  const PathAt way = how == Open::read ? shortest_way_to(path) : PathAt{AT_FDCWD, path.c_str()};
  return retry_interrupted([&] { return ::openat(way.folder, way.rest, flags | O_CLOEXEC, mode); });
}

bool no_such_path() { return errno == ENOENT || errno == ENOTDIR || errno == ELOOP; }

FileInfo to_info(const struct stat& status) {
  FileKind kind = FileKind::other;
  if (S_ISREG(status.st_mode)) kind = FileKind::file;
  if (S_ISDIR(status.st_mode)) kind = FileKind::folder;
  if (S_ISLNK(status.st_mode)) kind = FileKind::link;
  return {.kind = kind,
          .size = static_cast<uint64_t>(status.st_size),
          .mode = status.st_mode & 0777,
          .modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
          .links = status.st_nlink,
          .id = status.st_ino};
}

std::optional<FileInfo> info_at(const std::string& path, int flags) {
  struct stat status {};
  const PathAt way = shortest_way_to(path);
  if (::fstatat(way.folder, way.rest, &status, flags) == 0) return to_info(status);
  if (no_such_path()) return std::nullopt;
  fail_errno("examine", path);
}

bool take_lock(const File& file, Lock kind, int flags) {
  const int operation = (kind == Lock::shared ? LOCK_SH : LOCK_EX) | flags;
  if (retry_interrupted([&] { return ::flock(fd(file), operation); }) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  fail_errno("lock", file.path());
}

struct flock slot_lock(uint32_t slot, short type) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = static_cast<off_t>(slot);
  lock.l_len = 1;
  return lock;
}

template <class Write>
void write_all(const File& file, ByteView bytes, const Write& write) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = retry_interrupted([&] { return write(bytes.substr(done), done); });
    if (count < 0) fail_errno("write", file.path());
    done += static_cast<size_t>(count);
  }
}

// After a failed sync Linux keeps the lost bytes in its cache, marked as written. They would pass any check, and a
// second sync would succeed.
[[noreturn]] void fail_sync(const std::string& subject, const std::function<void()>& forget) {
  const int code = errno;
  forget();
  errno = code;
  fail_errno("sync", subject);
}

int sync_descriptor(int descriptor) {
  return retry_interrupted([&] { return ::fsync(descriptor); });
}

}  // namespace

File::File(const std::string& path, Open how, uint32_t mode) : path_(path) {
  handle_ = open_path(path, how, mode);
  if (handle_ < 0) fail_errno(how == Open::create ? "create" : "open", path);
}

std::optional<File> File::open_if_exists(const std::string& path, Open how) {
  const int handle = open_path(path, how, 0644);
  if (handle >= 0) return File(handle, path);
  if (no_such_path()) return std::nullopt;
  fail_errno("open", path);
}

File File::temporary(const std::string& folder) {
  std::string path = join(folder, ".sprout-XXXXXX");
  const int handle = ::mkostemp(path.data(), O_CLOEXEC);
  if (handle < 0) fail_errno("create a file in", folder);
  ::unlink(path.c_str());
  return {handle, path};
}

File::~File() {
  if (handle_ >= 0) ::close(fd(*this));
}

size_t File::read_at(uint64_t offset, std::span<char> out) const {
  size_t done = 0;
  while (done < out.size()) {
    const ssize_t count = retry_interrupted(
        [&] { return ::pread(fd(*this), out.data() + done, out.size() - done, static_cast<off_t>(offset + done)); });
    if (count < 0) fail_errno("read", path_);
    if (count == 0) break;
    done += static_cast<size_t>(count);
  }
  return done;
}

void File::write_at(uint64_t offset, ByteView bytes) const {
  write_all(*this, bytes, [&](ByteView rest, size_t done) {
    return ::pwrite(fd(*this), rest.data(), rest.size(), static_cast<off_t>(offset + done));
  });
}

void File::append(ByteView bytes) const {
  write_all(*this, bytes, [&](ByteView rest, size_t) { return ::write(fd(*this), rest.data(), rest.size()); });
}

void File::resize(uint64_t size) const {
  if (retry_interrupted([&] { return ::ftruncate(fd(*this), static_cast<off_t>(size)); }) != 0)
    fail_errno("resize", path_);
}

void File::reserve(uint64_t offset, uint64_t size) const {
  ::fallocate(fd(*this), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset), static_cast<off_t>(size));
}

void File::sync() const {
  if (sync_descriptor(fd(*this)) != 0) fail_sync(path_, [&] { forget_cached(*this); });
}

void File::start_sync() const { ::sync_file_range(fd(*this), 0, 0, SYNC_FILE_RANGE_WRITE); }

FileInfo File::info() const {
  struct stat status {};
  if (::fstat(fd(*this), &status) != 0) fail_errno("examine", path_);
  return to_info(status);
}

bool File::try_lock(Lock kind) const { return take_lock(*this, kind, LOCK_NB); }
void File::lock(Lock kind) const { take_lock(*this, kind, 0); }

void File::share_slot(uint32_t slot) const {
  struct flock lock = slot_lock(slot, F_RDLCK);
  if (::fcntl(fd(*this), F_OFD_SETLK, &lock) != 0) fail_errno("lock", path_);
}

void File::release_slot(uint32_t slot) const noexcept {
  struct flock lock = slot_lock(slot, F_UNLCK);
  ::fcntl(fd(*this), F_OFD_SETLK, &lock);
}

bool File::is_slot_shared(uint32_t slot) const {
  struct flock lock = slot_lock(slot, F_WRLCK);
  return ::fcntl(fd(*this), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

std::optional<FileInfo> info(const std::string& path) { return info_at(path, AT_SYMLINK_NOFOLLOW); }
std::optional<FileInfo> info_of_target(const std::string& path) { return info_at(path, 0); }

std::vector<std::string> list(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(folder.c_str()), &::closedir);
  if (!stream && no_such_path()) return {};
  if (!stream) fail_errno("list", folder);
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* entry = ::readdir(stream.get());
    if (entry == nullptr && errno != 0) fail_errno("list", folder);
    if (entry == nullptr) return names;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
}

bool make_folder(const std::string& path, uint32_t mode) {
  if (::mkdir(path.c_str(), mode) == 0) return true;
  if (errno == EEXIST) return false;
  fail_errno("create the folder", path);
}

bool make_link(const std::string& path, const std::string& target) {
  if (::symlink(target.c_str(), path.c_str()) == 0) return true;
  if (errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS) return false;
  fail_errno("create the link", path);
}

std::string read_link(const std::string& path) {
  std::string target(PATH_MAX, '\0');
  const ssize_t size = ::readlink(path.c_str(), target.data(), target.size());
  if (size < 0) fail_errno("read the link", path);
  return target.substr(0, static_cast<size_t>(size));
}

void set_mode(const std::string& path, uint32_t mode) {
  if (::chmod(path.c_str(), mode) != 0) fail_errno("set the mode of", path);
}

void rename(const std::string& from, const std::string& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) fail_errno("move a file to", to);
}

// Unless it is held, Linux frees the replaced file inside the rename, while it holds a lock on the whole volume.
void replace_among_many(const std::string& from, const std::string& to) {
  const int replaced = ::open(to.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
  const std::shared_ptr<void> let_go(nullptr, [&](void*) {
    if (replaced >= 0) ::close(replaced);
  });
  rename(from, to);
}

bool rename_if_free(const std::string& from, const std::string& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  // Network file systems lack that call, but a hard link is as atomic.
  const bool unsupported = errno == EINVAL;
  if (unsupported && ::link(from.c_str(), to.c_str()) == 0) {
    remove(from);
    return true;
  }
  // No folder has hard links, and on some file systems no file has. There it takes two steps.
  if (unsupported && (errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS)) {
    if (info(to)) return false;
    rename(from, to);
    return true;
  }
  if (errno == EEXIST) return false;
  fail_errno("move a file to", to);
}

void remove(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && !no_such_path()) fail_errno("remove", path);
}

bool remove_folder(const std::string& path) {
  if (::rmdir(path.c_str()) == 0 || errno == ENOENT) return true;
  if (errno == ENOTEMPTY || errno == EEXIST) return false;
  fail_errno("remove the folder", path);
}

// Not every file system can sync a folder, and a user may add to one that they may not read.
void sync_folder(const std::string& path) {
  const int folder = open_path(path.empty() ? "." : path, Open::read, 0);
  if (folder < 0 && errno == EACCES) return;
  if (folder < 0) fail_errno("open", path);
  const int code = sync_descriptor(folder) == 0 ? 0 : errno;
  ::close(folder);
  errno = code;
  if (code != 0 && code != EINVAL && code != EOPNOTSUPP) fail_errno("sync", path);
}

void sync_many(const std::string& folder, std::span<const std::string> paths) {
  // Syncing the volume also waits for other programs' writes, but costs no more than syncing three files.
  if (paths.size() > 3) {
    const File volume(folder, Open::read);
    if (::syncfs(fd(volume)) == 0) return;
    fail_sync(folder, [&] {
      for (const std::string& path : paths) forget_cached(path);
    });
  }
  std::set<std::string_view> folders;
  for (const std::string& path : paths) {
    const std::optional<FileInfo> found = info(path);
    if (found && found->kind == FileKind::file) File(path, Open::read).sync();
    if (found && found->kind == FileKind::folder) folders.insert(path);
    folders.insert(parent_of(path));
  }
  for (const std::string_view each : folders) sync_folder(std::string(each));
}

uint64_t volume_of(const std::string& folder) {
  struct stat status {};
  if (::stat(folder.c_str(), &status) != 0) fail_errno("examine", folder);
  return status.st_dev;
}

uint64_t free_space(const std::string& folder) {
  struct statvfs status {};
  if (::statvfs(folder.c_str(), &status) != 0) fail_errno("measure the free space in", folder);
  return uint64_t{status.f_bavail} * status.f_frsize;
}

std::string absolute(const std::string& path) {
  std::error_code code;
  std::string result = std::filesystem::weakly_canonical(std::filesystem::absolute(path, code), code);
  if (code || path.empty()) fail(Fault::invalid, "cannot use the path '{}': {}", path, code.message());
  if (result.size() > 1 && result.back() == '/') result.pop_back();
  return result;
}

}  // namespace sprout::os
