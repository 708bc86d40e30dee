#include "vfs/mount/mountpoint_posix.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <spawn.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "core/files.hpp"
#include "core/os/errno_posix.hpp"
#include "core/os/file.hpp"
#include "core/path.hpp"

namespace sprout::vfs {
namespace {

// Waits for its input to end, then unmounts the folder if that no longer answers: a new run may have mounted it since.
constexpr const char* kGuardScript = R"(read -r _; stat -f -- "$1" || fusermount3 -uz -- "$1" || umount -l -- "$1")";

// In a session of its own, so that what kills the launcher's process group spares it.
pid_t start_guard(const std::string& path, int input) {
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawnattr_init(&attributes);
  if (input >= 0) {
    ::posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  } else {
    ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const std::array<const char*, 6> arguments{"sh", "-c", kGuardScript, "unmount-guard", path.c_str(), nullptr};
  pid_t guard = 0;
  const int code = ::posix_spawn(&guard, "/bin/sh", &files, &attributes, const_cast<char**>(arguments.data()), environ);
  ::posix_spawn_file_actions_destroy(&files);
  ::posix_spawnattr_destroy(&attributes);
  errno = code;
  if (code != 0) os::fail_errno("start /bin/sh to watch over", path);
  return guard;
}

void await(pid_t guard) {
  os::retry_interrupted([&] { return ::waitpid(guard, nullptr, 0); });
}

bool is_dead_mount(const std::string& path) {
  struct statfs status {};
  return ::statfs(path.c_str(), &status) != 0 && (errno == ENOTCONN || errno == ECONNABORTED);
}

bool is_live_mount(const std::string& path) {
  struct statfs status {};
  if (::statfs(path.c_str(), &status) != 0 || status.f_type != FUSE_SUPER_MAGIC) return false;
  const auto here = os::info(path);
  return here && here->kind == os::FileKind::folder &&
         os::volume_of(path) != os::volume_of(std::string(parent_of(path)));
}

std::string prepare(const std::string& path) {
  if (is_dead_mount(path)) await(start_guard(path, -1));
  if (is_dead_mount(path)) fail(Fault::io, "{0} holds a dead mount; remove it with: fusermount3 -uz {0}", path);
  std::string folder = os::absolute(path);
  make_folders(folder);
  if (is_live_mount(folder)) {
    fail(Fault::busy, "{} is already mounted; quit the game or the 'sprout mount' that uses it", folder);
  }
  return folder;
}

}  // namespace

Mountpoint::Mountpoint(const std::string& path) : path_(prepare(path)) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) os::fail_errno("watch over", path_);
  try {
    guard_ = start_guard(path_, ends[0]);
  } catch (const Error&) {
    for (const int end : ends) ::close(end);
    throw;
  }
  ::close(ends[0]);
  lifeline_ = ends[1];
}

Mountpoint::~Mountpoint() {
  ::kill(guard_, SIGKILL);
  await(guard_);
  ::close(lifeline_);
}

}  // namespace sprout::vfs
