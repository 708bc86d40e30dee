#include "launcher/setup/own_folder.hpp"

#include "core/files.hpp"
#include "core/install/daemon_lock.hpp"
#include "core/os/file.hpp"
#include "ipc/daemon.hpp"
#include "launcher/setup/menu.hpp"
#include "launcher/setup/scratch.hpp"

namespace sprout::launcher::setup {
namespace {

void undo_empty_install(const InstallPaths& paths, bool made_root) {
  if (os::info(paths.state())) return;
  {
    const os::File lock(paths.daemon_lock(), os::Open::edit_or_create);
    if (!take_daemon_lock(lock)) return;
    discard_programs(paths);
    remove_tree(paths.own());
  }
  os::remove_folder(paths.own());  // on Windows the open lock may have kept it
  if (made_root) os::remove_folder(paths.root());
}

}  // namespace

void with_own_folder(const InstallPaths& paths, const std::function<void()>& install) {
  const bool made_root = !os::info(paths.root());
  const bool made_own = !os::info(paths.own());
  try {
    make_folders(paths.own());
    install();
  } catch (const Error&) {
    if (made_own && os::info(paths.own())) undo_empty_install(paths, made_root);
    throw;
  }
}

// The state and the lock go last.
void remove_own_folder(const InstallPaths& paths) {
  {
    const os::File lock(paths.daemon_lock(), os::Open::edit_or_create);
    if (!take_daemon_lock(lock))
      fail(Fault::busy, "{} is in use; run 'sprout stop', and then this again", paths.root());
    remove_from_menu(paths);
    discard_programs(paths);
    for (const std::string& name : os::list(paths.own())) {
      const std::string path = paths.own(name);
      if (path != paths.state() && path != paths.daemon_lock()) remove_tree(path);
    }
    os::sync_folder(paths.own());
    os::remove(paths.state());
  }
  remove_tree(paths.own());
  os::sync_folder(paths.root());
}

}  // namespace sprout::launcher::setup
