#include "ipc/daemon.hpp"

#include "core/install/own_programs.hpp"
#include "core/os/process.hpp"

namespace sprout::ipc {

std::string find_daemon(const InstallPaths& paths) {
  if (std::optional<std::string> named = os::environment(kDaemonVariable)) return *named;
  std::string beside = join(parent_of(os::own_path()), os::program_name("sproutd"));
  const OwnPrograms own(paths);
  if (const std::optional<ProgramSets> sets = own.load(); sets && !is_within(beside, own.root())) {
    std::string current = join(own.folder(sets->current), name_of(beside));
    if (os::info(current)) return current;
  }
  if (os::info_of_target(beside)) return beside;
  std::string last = load_state(paths).daemon;
  if (last.empty() || !os::info_of_target(last)) fail(Fault::io, "cannot find {}; reinstall the launcher", beside);
  return last;
}

std::unique_ptr<Client> client_for(const InstallPaths& paths) {
  return std::make_unique<Client>(paths.own(), [paths] {
    is_daemon_running(paths);  // throws what would end sproutd before it could say why, such as a read-only disk
    const std::string daemon = os::absolute(find_daemon(paths));
    // From its own folder, so that it keeps neither a mount nor the install busy.
    return os::start_detached({.arguments = {daemon, paths.root()}, .folder = std::string(parent_of(daemon))});
  });
}

bool is_daemon_running(const InstallPaths& paths) {
  return !os::File(paths.daemon_lock(), os::Open::edit_or_create).try_lock(os::Lock::shared);
}

}  // namespace sprout::ipc
