#include <cstdio>

#include "core/log/log.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/terminal.hpp"
#include "launcher/play/playable.hpp"

namespace sprout::launcher {
namespace {

struct Arguments {
  std::string folder;
  std::string mountpoint;
};

cli::Result mount(const Arguments& arguments) {
  std::stop_source stop = catch_interrupts();
  const InstallPaths paths = find_install(arguments.folder);
  start_log(paths.logs(), "sprout");
  Playable playable(paths, false, terminal());
  playable.start_background([&stop] { stop.request_stop(); });
  const Mounted mounted = playable.mount(MountUse::other, arguments.mountpoint, "");
  std::puts(mounted.folder.c_str());
  std::fflush(stdout);
  const std::stop_callback on_stop(stop.get_token(), [&] { mounted.mount->cancel(); });
  mounted.mount->wait();
  return {};
}

}  // namespace

void add_mount(cli::Program& program) {
  program.add<Arguments>(
      "mount", "Show the game as a folder, and print its path, until Ctrl-C or 'sprout stop'",
      [](cli::Command& command, Arguments& arguments) {
        declare_folder(command, arguments.folder)
            .text("MOUNTPOINT", arguments.mountpoint, "An empty folder; by default, one inside the install")
            .example("sprout mount ~/Games/kart /tmp/kart");
      },
      &mount);
}

}  // namespace sprout::launcher
