#include "server_tools/repo/folder_repo.hpp"

#include <algorithm>
#include <functional>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/format/release.hpp"
#include "core/os/file.hpp"
#include "core/path.hpp"
#include "server_tools/repo/folder_upload.hpp"

namespace sprout::ops {
namespace {

constexpr uint32_t kOpenFolder = 0755;
constexpr int kMaxDepth = 3;  // of folders; it ends a loop of links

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

using FileVisitor = std::function<void(const std::string& object, const os::FileInfo&)>;

// Links are followed, as reads follow them: gc must see every layout that a player can.
void each_file(const std::string& root, const std::string& folder, const FileVisitor& visit) {
  if (std::ranges::count(folder, '/') >= kMaxDepth) return;
  for (const std::string& name : os::list(join(root, folder))) {
    const std::string object = join(folder, name);
    const std::optional<os::FileInfo> found = os::info_of_target(join(root, object));
    if (found && found->kind == os::FileKind::file) visit(object, *found);
    if (found && found->kind == os::FileKind::folder && !name.starts_with('.')) each_file(root, object, visit);
  }
}

}  // namespace

FolderRepo::FolderRepo(std::string address, uint64_t cache_share)
    : address_(std::move(address)), root_(os::absolute(address_)), cache_share_(cache_share) {}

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

std::vector<StoredObject> FolderRepo::inventory(const std::string& folder) const {
  std::vector<StoredObject> objects;
  each_file(root_, folder, [&](const std::string& object, const os::FileInfo& info) {
    if (!name_of(object).starts_with('.')) objects.push_back({object, info.size});
  });
  return objects;
}

std::optional<uint64_t> FolderRepo::size_of(const std::string& object) const {
  const std::optional<os::FileInfo> found = os::info_of_target(join(root_, object));
  return found && found->kind == os::FileKind::file ? std::optional(found->size) : std::nullopt;
}

bool FolderRepo::write_once(const std::string& object, ByteView bytes) {
  const std::string folder = prepare_folder(parent_of(object));
  const std::string path = join(root_, object);
  if (!os::info(path)) return create_file(path, bytes, 0644, Umask::ignore);
  os::sync_folder(folder);  // its writer may have been killed before it did
  return false;
}

std::unique_ptr<Upload> FolderRepo::start_upload(const std::string& folder, size_t /*expected_size*/) {
  return std::make_unique<FolderUpload>(prepare_folder(folder), cache_share_);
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

// An emptied folder stays, as a publisher may be about to write into it.
void FolderRepo::remove(const std::string& object) {
  const std::string path = join(root_, object);
  if (!os::info(path)) return;
  os::remove(path);
  os::sync_folder(std::string(parent_of(path)));
}

std::vector<StoredObject> FolderRepo::leftovers() const {
  // A killed command also leaves changes that are not synced, on which gc must not build.
  for (const std::string& version : list("layouts")) os::sync_folder(join(root_, layout_folder(version)));
  for (const std::string& folder : {join(root_, "channels"), join(root_, "packs")}) {
    if (os::info(folder)) os::sync_folder(folder);
  }
  std::vector<StoredObject> drafts;
  each_file(root_, "", [&](const std::string& object, const os::FileInfo& info) {
    if (is_abandoned_draft(join(root_, object), info)) drafts.push_back({object, info.size});
  });
  return drafts;
}

std::string FolderRepo::scratch_folder() { return prepare_folder(""); }

// Whoever made a folder may have been killed before syncing its name, so each is synced once.
std::string FolderRepo::prepare_folder(std::string_view folder) {
  const std::lock_guard lock(preparing_);
  const auto make_durable = [&](const std::string& path) {
    if (!durable_.contains(path)) os::sync_folder(std::string(parent_of(path)));
    durable_.insert(path);
  };
  std::string path = root_;
  make_missing_folders(path);
  if (!os::info(join(root_, kRepoIdObject))) make_durable(path);
  while (!folder.empty()) {
    path = join(path, take_name(folder));
    if (!os::info(path) && os::make_folder(path)) durable_.erase(path);
    make_open_folder(path);
    make_durable(path);
  }
  return path;
}

}  // namespace sprout::ops
