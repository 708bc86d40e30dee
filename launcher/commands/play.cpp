#include "launcher/actions/play.hpp"
#include "core/os/file.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/terminal.hpp"

namespace sprout::launcher {
namespace {

struct Arguments : PlayRequest {
  std::string folder;
};

cli::Result play(Arguments arguments) {
  catch_interrupts();
  if (!arguments.trace.empty()) arguments.trace = os::absolute(arguments.trace);
  const InstallPaths paths(os::absolute(arguments.folder));
  const os::Ending ending = os::info(paths.own()) ? play_install(find_install(arguments.folder), arguments, terminal())
                                                  : play_build(paths.root(), arguments, terminal());
  return {.json = {{"exit_code", ending.code}, {"crash", ending.crash.empty() ? Json() : Json(ending.crash)}},
          .exit_code = ending.code};
}

}  // namespace

void add_play(cli::Program& program) {
  program.add<Arguments>(
      "play", "Start the game; what follows -- is passed to it",
      [](cli::Command& command, Arguments& arguments) {
        command.text("DIR", arguments.folder, "An install, or an unpublished build", cli::Need::required)
            .flag("--update", arguments.update, "Take an update first, even if it is not required")
            .text("--server", arguments.server, "The id of the game server to join, as 'sprout servers' shows it")
            .text("--record", arguments.trace, "Write a trace of what the game reads, for 'sprout-ops publish --trace'")
            .text("--config", arguments.config, "The sprout.toml of an unpublished build, if it lies elsewhere")
            .example("sprout play build --record first-level.trace -- --level 1");
      },
      [&program](Arguments arguments) {
        arguments.game_arguments = program.passed_on();
        return play(std::move(arguments));
      });
}

}  // namespace sprout::launcher
