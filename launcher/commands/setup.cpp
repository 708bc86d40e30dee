#include "launcher/setup/setup.hpp"

#include "core/install/own_programs.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/resumable.hpp"

// What an installer file runs where there is no window.
namespace sprout::launcher {
namespace {

struct Arguments {
  std::string installer;
  std::string folder;
  bool plain = false;
  bool no_menu_entry = false;
  bool yes = false;
};

std::string answer_to(const std::string& question) {
  const std::optional<std::string> answer = ask(question);
  if (!answer) fail(Fault::cancelled, "nothing was installed");
  return *answer;
}

setup::Choice choose(const setup::Offer& offer, const Arguments& arguments) {
  setup::Choice choice{.folder = arguments.folder, .plain = arguments.plain, .menu_entry = !arguments.no_menu_entry};
  const bool may_ask = !arguments.yes && can_ask();
  if (choice.folder.empty() && may_ask) {
    choice.folder =
        setup::typed_folder(answer_to(fmt::format("Install {} into [{}]: ", offer.branding.game, offer.folder)));
  }
  if (choice.folder.empty()) choice.folder = offer.folder;
  if (offer.mount_problem.empty() || choice.plain) return choice;
  cli::tell(fmt::format("{} cannot stream here: {}.", offer.branding.game, offer.mount_problem));
  const std::string instead = fmt::format("A plain install needs no FUSE, but downloads {} before first play.",
                                          format_size(offer.full_download));
  if (may_ask) {
    choice.plain = is_yes(answer_to(instead + " Install it that way? [y/N] "));
  } else {
    cli::tell(instead + " For one, run this installer again with --plain.");
  }
  return choice;
}

cli::Result set_up(const Arguments& arguments) {
  const setup::Offer offer = setup::read_offer(arguments.installer);
  const InstallPaths paths = setup::install(arguments.installer, choose(offer, arguments), terminal());
  const InstallState state = load_state(paths);
  const std::string version = split_build_name(state.current.value().ref.version).version;
  const std::string starter = OwnPrograms(paths).starter();
  return {{{"name", offer.branding.game},
           {"version", version},
           {"folder", paths.root()},
           {"launcher", starter},
           {"plain", state.mode == InstallMode::plain}},
          fmt::format("Installed {} {} in {}.\nTo play, {}run {}", offer.branding.game, version, paths.root(),
                      arguments.no_menu_entry ? "" : "open it from the menu, or ", starter)};
}

}  // namespace

void add_setup(cli::Program& program) {
  program.add<Arguments>(
      "setup", "Install a game from its installer, which runs this by itself",
      [](cli::Command& command, Arguments& arguments) {
        command.text("FILE", arguments.installer, "The installer", cli::Need::required)
            .text("--to", arguments.folder, "The folder to install into")
            .flag("--plain", arguments.plain, "Install ordinary files, all downloaded before first play")
            .flag("--no-menu-entry", arguments.no_menu_entry, "Add nothing to the menu")
            .flag("--yes", arguments.yes, "Ask nothing")
            .example("./kart-setup --to ~/Games/kart");
      },
      [](const Arguments& arguments) { return resumable([&] { return set_up(arguments); }); });
}

}  // namespace sprout::launcher
