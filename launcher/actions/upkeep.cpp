#include "launcher/actions/upkeep.hpp"

#include "core/files.hpp"
#include "core/install/pinned_release.hpp"
#include "launcher/setup/own_folder.hpp"

namespace sprout::launcher {
namespace {

// Returns the player's files.
std::vector<std::string> remove_real_files(const InstallPaths& paths, Audience& audience) {
  const auto run = [&] {
    return Session(paths, audience).run({{"job", "uninstall"}}).at("kept").get<std::vector<std::string>>();
  };
  try {
    return run();
  } catch (const Error& error) {
    if (error.fault() != Fault::no_space) throw;
    remove_tree(paths.store());  // sproutd needs a little room to start
    return run();
  }
}

}  // namespace

Json status(const InstallPaths& paths, Audience& audience) { return Session(paths, audience).run({{"job", "status"}}); }

Choices change_settings(const InstallPaths& paths, const ChoicesEdit& edit, Audience& audience) {
  Choices old;
  Choices settings = change_choices(paths, [&](Choices& choices) {
    old = choices;
    edit(choices);
  });
  // Both change what a complete install is, or may hold.
  if (settings.tags != old.tags || settings.skipped_tags != old.skipped_tags) status(paths, audience);
  // Without consent, this drops those that wait.
  if (old.reports == true && settings.reports != true) Session(paths, audience).run({{"job", "reports"}});
  if (settings.quota != 0) Session(paths, audience).run({{"job", "quota"}});
  return settings;
}

Json repair(const InstallPaths& paths, Audience& audience) { return Session(paths, audience).run({{"job", "repair"}}); }

Json clean(const InstallPaths& paths, Audience& audience) { return Session(paths, audience).run({{"job", "clean"}}); }

std::vector<std::string> uninstall(const InstallPaths& paths, Audience& audience) {
  if (any_release_pinned(paths)) {
    fail(Fault::busy, "{} is in use; close the game, and any mount or update, and run it again", paths.root());
  }
  std::vector<std::string> kept = remove_real_files(paths, audience);
  setup::remove_own_folder(paths);
  if (kept.empty()) os::remove_folder(paths.root());
  return kept;
}

}  // namespace sprout::launcher
