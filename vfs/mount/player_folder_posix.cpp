#include "vfs/mount/player_folder_posix.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/files.hpp"
#include "core/path.hpp"
#include "vfs/mount/refusal_posix.hpp"

namespace sprout::vfs {
namespace {

bool exists(const std::string& path) {
  Attributes found{};
  return ::lstat(path.c_str(), &found) == 0;
}

}  // namespace

// The kernel has turned appends into offsets, and sends direct I/O in buffers that are not aligned.
PlayerFile::PlayerFile(const std::string& path, int flags, mode_t mode)
    : descriptor_(or_refuse(
          ::open(path.c_str(), (flags & (O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC)) | O_CLOEXEC | O_NOFOLLOW, mode))) {}

PlayerFile::~PlayerFile() { ::close(descriptor_); }

PlayerFolder::PlayerFolder(const std::string& folder, Lookup lookup)
    : folder_(os::absolute(folder)), lookup_(lookup), copies_(folder_, join(folder_, kReserved)) {}

std::string PlayerFolder::key(std::string_view path) const {
  return lookup_ == Lookup::windows ? fold(path) : std::string(path);
}

bool PlayerFolder::is_reserved(std::string_view path) const { return key(take_name(path)) == kReserved; }

std::string PlayerFolder::child(const std::string& folder, std::string_view name) const {
  if (lookup_ == Lookup::exact || name.find('\\') == std::string_view::npos) return join(folder, name);
  std::string slashed(name);
  std::ranges::replace(slashed, '\\', '/');
  const auto path = canonical(folder + '/' + slashed);
  // The kernel takes no folder as its own child.
  if (!path || is_within(key(folder), key(*path))) refuse(ENOENT);
  return *path;
}

std::string PlayerFolder::full(std::string_view path) const {
  std::string spelled = join(folder_, path);
  if (lookup_ == Lookup::exact || exists(spelled)) return spelled;
  for (spelled = folder_; !path.empty();) {
    std::string name(take_name(path));
    if (!exists(join(spelled, name))) name = folded_.find(spelled, name).value_or(name);
    spelled = join(spelled, name);
  }
  return spelled;
}

std::string PlayerFolder::prepare(std::string_view path) const {
  if (is_reserved(path)) refuse(EPERM);
  make_folders(full(parent_of(path)));
  return full(path);
}

std::optional<Attributes> PlayerFolder::attributes(std::string_view path) const {
  Attributes found{};
  if (is_reserved(path)) return std::nullopt;
  if (::lstat(full(path).c_str(), &found) != 0) {
    if (errno != ENOENT && errno != ENOTDIR) refuse(errno);
    return std::nullopt;
  }
  // It may be another mount's copy, which that one may have dropped before the hold began.
  return S_ISREG(found.st_mode) && copies_.hold() ? attributes(path) : found;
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

void PlayerFolder::adopt(const std::string& draft, const std::string& path, Copy copy) {
  // Backdated, so that a write from outside the mount shows even within the same tick of the clock.
  Attributes made{};
  or_refuse(::lstat(draft.c_str(), &made));
  const std::array<timespec, 2> times{made.st_atim, timespec{made.st_mtim.tv_sec - 1, 0}};
  or_refuse(::utimensat(AT_FDCWD, draft.c_str(), times.data(), 0));
  if (copy == Copy::whole) copies_.record(draft, path);
  const std::string place = prepare(path);
  if (os::rename_if_free(draft, place)) note_change(place);
}

void PlayerFolder::keep(std::string_view path) const {
  if (const auto found = attributes(path)) copies_.keep(found->st_ino);
}

void PlayerFolder::keep(PlayerFile& file) const {
  if (file.kept_) return;
  Attributes found{};
  or_refuse(::fstat(file.descriptor(), &found));
  copies_.keep(found.st_ino);
  file.kept_ = true;
}

}  // namespace sprout::vfs
