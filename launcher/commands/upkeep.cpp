#include <iostream>

#include "core/files.hpp"
#include "core/install/pinned_release.hpp"
#include "core/os/process.hpp"
#include "ipc/daemon.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/session.hpp"

// repair, clean and uninstall.
namespace sprout::launcher {
namespace {

constexpr size_t kNamesShown = 20;

struct UninstallArguments {
  std::string folder;
  bool yes = false;
};

std::string listing(const Json& names) {
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), kNamesShown); ++i)
    text += fmt::format("\n  {}", names[i].get<std::string>());
  return names.size() > kNamesShown ? fmt::format("{}\n  and {} more", text, names.size() - kNamesShown) : text;
}

cli::Result repair(const FolderArgument& arguments) {
  const Json found = Session(find_install(arguments.folder)).run({{"job", "repair"}});
  const auto downloaded = found.at("downloaded").get<uint64_t>();
  const Json& files = found.at("mended_files");
  if (found.at("damaged_chunks") == 0 && files.empty() && downloaded == 0) return {found, "Nothing was damaged."};
  return {found, fmt::format("Repaired, with {} downloaded.{}", format_size(downloaded), listing(files))};
}

cli::Result clean(const FolderArgument& arguments) {
  const Json found = Session(find_install(arguments.folder)).run({{"job", "clean"}});
  return {found, fmt::format("Freed {}.", format_size(found.at("freed").get<uint64_t>()))};
}

void confirm(const InstallPaths& paths) {
  if (!os::stdin_is_terminal())
    fail(Fault::invalid, "there is no terminal to ask on; add --yes to remove {}", paths.root());
  std::cerr << "Remove the game in " << paths.root() << "? Your own files stay. [y/N] ";
  std::string answer;
  std::getline(std::cin, answer);
  if (fold(answer) != "y" && fold(answer) != "yes") fail(Fault::cancelled, "nothing was removed");
}

// The state goes last, so that an interrupted uninstall can be run again.
void remove_own_folder(const InstallPaths& paths) {
  {
    const os::File lock(paths.daemon_lock(), os::Open::edit_or_create);
    if (!ipc::take_daemon_lock(lock))
      fail(Fault::busy, "{} is in use; run 'sprout stop', and then this again", paths.root());
    for (const std::string& name : os::list(paths.own())) {
      const std::string path = paths.own(name);
      if (path != paths.state() && path != paths.daemon_lock()) remove_tree(path);
    }
  }
  remove_tree(paths.own());
}

// Returns the player's files.
Json remove_real_files(const InstallPaths& paths) {
  const auto run = [&] { return Session(paths).run({{"job", "uninstall"}}).at("kept"); };
  try {
    return run();
  } catch (const Error& error) {
    if (error.fault() != Fault::no_space) throw;
    remove_tree(paths.store());  // sproutd needs a little room to start
    return run();
  }
}

cli::Result uninstall(const UninstallArguments& arguments) {
  const InstallPaths paths = find_install(arguments.folder);
  if (!arguments.yes) confirm(paths);
  if (any_release_pinned(paths)) {
    fail(Fault::busy, "{} is in use; close the game, and any mount or update, and run it again", paths.root());
  }
  const Json kept = remove_real_files(paths);
  remove_own_folder(paths);
  if (kept.empty()) os::remove_folder(paths.root());
  return {{{"kept", kept}},
          kept.empty() ? "Uninstalled."
                       : fmt::format("Uninstalled. Yours, and still in {}:{}", paths.root(), listing(kept))};
}

}  // namespace

void add_upkeep(cli::Program& program) {
  const auto declare = [](cli::Command& command, FolderArgument& arguments) {
    declare_folder(command, arguments.folder);
  };
  program.add<FolderArgument>("repair", "Check every installed byte, and download again what is damaged", declare,
                              &repair);
  program.add<FolderArgument>("clean", "Free the disk space that only older releases use", declare, &clean);
  program.add<UninstallArguments>(
      "uninstall", "Remove the game, and keep the player's own files",
      [](cli::Command& command, UninstallArguments& arguments) {
        declare_folder(command, arguments.folder).flag("--yes", arguments.yes, "Do not ask first");
      },
      &uninstall);
}

}  // namespace sprout::launcher
