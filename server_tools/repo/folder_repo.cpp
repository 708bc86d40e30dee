#include "server_tools/repo/folder_repo.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/os/file.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

constexpr uint32_t kOpenFolder = 0755;

void make_open_folder(const std::string& path) {
  make_folders(path);
  const uint32_t mode = os::info_of_target(path).value_or(os::FileInfo()).mode;
  if ((mode & kOpenFolder) != kOpenFolder) os::set_mode(path, mode | kOpenFolder);
}

// A folder that was there before is the user's, and keeps its mode.
void make_missing_folders(const std::string& path) {
  if (path.empty() || os::info_of_target(path)) return make_folders(path);
  make_missing_folders(std::string(parent_of(path)));
  make_open_folder(path);
}

}  // namespace

FolderRepo::FolderRepo(std::string address) : address_(std::move(address)), root_(os::absolute(address_)) {}

std::optional<Bytes> FolderRepo::read(const std::string& object) const {
  return read_file_if_exists(join(root_, object));
}

Bytes FolderRepo::read_range(const std::string& object, Range range) const {
  const os::File file(join(root_, object), os::Open::read);
  Bytes bytes(static_cast<size_t>(range.size()), '\0');
  if (file.read_at(range.begin, bytes) != bytes.size()) {
    fail(Fault::corrupt, "{} is cut short; restore it from a backup, or delete it and publish again", file.path());
  }
  return bytes;
}

std::vector<std::string> FolderRepo::list(const std::string& folder) const {
  std::vector<std::string> names = os::list(join(root_, folder));
  std::erase_if(names, [](const std::string& name) { return name.starts_with('.'); });  // drafts and the lock
  std::ranges::sort(names);
  return names;
}

bool FolderRepo::write_once(const std::string& object, ByteView bytes) {
  const std::string folder = prepare_folder(parent_of(object));
  const std::string path = join(root_, object);
  if (!os::info(path)) return create_file(path, bytes, 0644, Umask::ignore);
  os::sync_folder(folder);  // its writer may have been killed before it did
  return false;
}

bool FolderRepo::swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) {
  const std::string lock_path = join(prepare_folder(parent_of(object)), ".lock");
  if (!os::info(lock_path)) create_file(lock_path, "", 0666, Umask::ignore);  // publishers may be several users
  const os::File lock(lock_path, os::Open::edit);
  lock.lock(os::Lock::exclusive);
  if (read(object) != expected) return false;
  replace_file(join(root_, object), bytes, 0644, Umask::ignore);
  return true;
}

std::string FolderRepo::scratch_folder() { return prepare_folder(""); }

std::string FolderRepo::prepare_folder(std::string_view folder) const {
  std::string path = root_;
  make_missing_folders(path);
  while (!folder.empty()) {
    path = join(path, take_name(folder));
    make_open_folder(path);
  }
  return path;
}

}  // namespace sprout::ops
