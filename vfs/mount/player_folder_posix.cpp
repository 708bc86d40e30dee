#include "vfs/mount/player_folder_posix.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <random>

#include "core/files.hpp"
#include "core/path.hpp"
#include "vfs/mount/refusal_posix.hpp"

namespace sprout::vfs {
namespace {

constexpr std::string_view kDrafts = ".sprout/drafts";

}  // namespace

// The kernel has turned appends into offsets, and sends direct I/O in buffers that are not aligned.
PlayerFile::PlayerFile(const std::string& path, int flags, mode_t mode)
    : descriptor_(or_refuse(
          ::open(path.c_str(), (flags & (O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC)) | O_CLOEXEC | O_NOFOLLOW, mode))) {}

PlayerFile::~PlayerFile() { ::close(descriptor_); }

PlayerFolder::PlayerFolder(const std::string& folder, Lookup lookup) : folder_(os::absolute(folder)), lookup_(lookup) {
  remove_tree(full(kDrafts));
}

PlayerFolder::~PlayerFolder() {
  try {
    for (const auto& [path, info] : unchanged_) {
      if (os::info(full(path)) == info) os::remove(full(path));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a copy that stays loses nothing
  }
}

std::string PlayerFolder::key(std::string_view path) const {
  return lookup_ == Lookup::windows ? fold(path) : std::string(path);
}

std::string PlayerFolder::spell(const std::string& folder, std::string_view name) const {
  std::string path = join(folder, name);
  if (lookup_ == Lookup::exact || attributes(path)) return path;
  const std::string wanted = fold(name);
  for (const std::string& other : list(folder)) {
    if (fold(other) == wanted) return join(folder, other);
  }
  return path;
}

std::string PlayerFolder::full(std::string_view path) const { return join(folder_, path); }

std::string PlayerFolder::prepare(std::string_view path) const {
  if (key(path) == kReserved) refuse(EPERM);
  make_folders(full(parent_of(path)));
  return full(path);
}

std::optional<Attributes> PlayerFolder::attributes(std::string_view path) const {
  Attributes found{};
  if (path == kReserved) return std::nullopt;
  if (::lstat(full(path).c_str(), &found) == 0) return found;
  if (errno != ENOENT && errno != ENOTDIR) refuse(errno);
  return std::nullopt;
}

std::vector<std::string> PlayerFolder::list(const std::string& folder) const {
  std::vector<std::string> names = os::list(full(folder));
  if (folder.empty()) std::erase(names, kReserved);
  return names;
}

struct statvfs PlayerFolder::space() const {
  struct statvfs found {};
  std::string folder = folder_;
  while (::statvfs(folder.c_str(), &found) != 0 && folder != "/") folder = std::string(parent_of(folder));
  return found;
}

std::string PlayerFolder::new_draft() const {
  return prepare(fmt::format("{}/{:08x}", kDrafts, std::random_device()()));
}

void PlayerFolder::adopt(const std::string& draft, const std::string& path) {
  // Backdated, so that a write from outside the mount shows even within the same tick of the clock.
  Attributes made{};
  or_refuse(::lstat(draft.c_str(), &made));
  const std::array<timespec, 2> times{made.st_atim, timespec{made.st_mtim.tv_sec - 1, 0}};
  or_refuse(::utimensat(AT_FDCWD, draft.c_str(), times.data(), 0));
  const auto info = os::info(draft);
  if (info && os::rename_if_free(draft, prepare(path))) unchanged_[path] = *info;
}

}  // namespace sprout::vfs
