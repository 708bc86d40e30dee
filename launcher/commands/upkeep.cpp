#include "launcher/actions/upkeep.hpp"
#include "core/os/file.hpp"
#include "core/os/process.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/resumable.hpp"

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

cli::Result run_repair(const FolderArgument& arguments) {
  const Json found = resumable([&] { return repair(find_install(arguments.folder), terminal()); });
  const auto downloaded = found.at("downloaded").get<uint64_t>();
  const Json& files = found.at("mended_files");
  if (found.at("damaged_chunks") == 0 && files.empty() && downloaded == 0) return {found, "Nothing was damaged."};
  return {found, fmt::format("Repaired, with {} downloaded.{}", format_size(downloaded), listing(files))};
}

cli::Result run_clean(const FolderArgument& arguments) {
  const Json found = resumable([&] { return clean(find_install(arguments.folder), terminal()); });
  return {found, fmt::format("Freed {}.", format_size(found.at("freed").get<uint64_t>()))};
}

void confirm(const InstallPaths& paths) {
  if (!os::stdin_is_terminal())
    fail(Fault::invalid, "there is no terminal to ask on; add --yes to remove {}", paths.root());
  const auto answer = ask(fmt::format("Remove the game in {}? Your own files stay. [y/N] ", paths.root()));
  if (!is_yes(answer.value_or(""))) fail(Fault::cancelled, "nothing was removed");
}

// An install or an uninstall that was cut short may have no state.
InstallPaths find_remains(const std::string& folder) {
  InstallPaths paths(os::absolute(folder));
  const bool remains = os::info(paths.daemon_lock()) || (os::info(paths.own()) && os::list(paths.own()).empty());
  return remains ? paths : find_install(folder);
}

cli::Result run_uninstall(const UninstallArguments& arguments) {
  const InstallPaths paths = find_remains(arguments.folder);
  if (!arguments.yes) confirm(paths);
  const Json kept = uninstall(paths, terminal());
  return {{{"kept", kept}},
          kept.empty() ? "Uninstalled."
                       : fmt::format("Uninstalled. Yours, and still in {}:{}", paths.root(), listing(kept))};
}

}  // namespace

void add_upkeep(cli::Program& program) {
  program.add<FolderArgument>("repair", "Check every installed byte, and download again what is damaged",
                              only_folder("repair"), &run_repair);
  program.add<FolderArgument>("clean", "Free the disk space that only older releases use", only_folder("clean"),
                              &run_clean);
  program.add<UninstallArguments>(
      "uninstall", "Remove the game, and keep the player's own files",
      [](cli::Command& command, UninstallArguments& arguments) {
        declare_folder(command, arguments.folder)
            .flag("--yes", arguments.yes, "Do not ask first")
            .example("sprout uninstall ~/Games/kart --yes");
      },
      &run_uninstall);
}

}  // namespace sprout::launcher
