#include "core/clock.hpp"
#include "core/config/config.hpp"
#include "core/files.hpp"
#include "core/format/trace.hpp"
#include "core/log/log.hpp"
#include "ipc/daemon.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/play/chain.hpp"
#include "launcher/play/game.hpp"
#include "launcher/play/interrupts.hpp"
#include "launcher/play/playable.hpp"
#include "vfs/environment.hpp"

namespace sprout::launcher {
namespace {

struct Arguments {
  std::string folder;
  std::string trace;
  std::string config;
  std::string server;
  bool update = false;
  std::vector<std::string> game_arguments;
};

// Replaces an earlier trace, and nothing else.
void begin_trace(const std::string& path) {
  if (path.empty()) return;
  if (const auto old = os::File::open_if_exists(path); old && old->info().size > 0) {
    Bytes head(1000, '\0');
    head.resize(old->read_at(0, head));
    try {
      decode_trace_header(head, path);
    } catch (const Error&) {
      fail(Fault::invalid, "{} exists and is not a trace; choose another name", path);
    }
  }
  replace_file(path, encode_trace_header(unix_time_in<std::chrono::milliseconds>()));
}

os::Ending run_mounted(const Chain& chain, const Mounted& mounted, const Arguments& arguments,
                       const std::stop_token& stop) {
  // A game that waits in a read cannot act on the request to end.
  const std::stop_callback on_stop(stop, [&] { mounted.mount->cancel(); });
  return chain.run(game_command(chain.launch(), mounted.folder, arguments.game_arguments), stop);
}

os::Ending play_build(const std::string& build, const Arguments& arguments, const std::stop_token& stop) {
  if (!os::info_of_target(build)) fail(Fault::not_found, "{} does not exist", arguments.folder);
  if (!arguments.server.empty())
    fail(Fault::invalid, "--server is for an install; an unpublished build has no server list");
  const Config config = load_config(build, arguments.config);
  const Launch& launch = launch_here(config.launch, config.name);
  const Chain chain(launch);
  begin_trace(arguments.trace);
  if (launch.mount && !arguments.trace.empty()) {
    // Beside the trace, so that the build stays as it is.
    const std::string mountpoint = arguments.trace + ".mount";
    const std::shared_ptr<void> tidy(nullptr, [&](void*) { std::remove(mountpoint.c_str()); });
    const Mounted mounted =
        mount_content(vfs::open_build(build, config.lookup),
                      {.mountpoint = mountpoint, .player_folder = arguments.trace + ".player-files"}, arguments.trace);
    return run_mounted(chain, mounted, arguments, stop);
  }
  os::Command command = game_command(launch, build, arguments.game_arguments);
  command.environment[vfs::kTraceVariable] = arguments.trace;
  if (config.lookup == Lookup::windows) command.environment[vfs::kLookupVariable] = "windows";
  return chain.run(command, stop);
}

os::Ending play_install(const InstallPaths& paths, const Arguments& arguments, const std::stop_token& stop) {
  if (!arguments.config.empty())
    fail(Fault::invalid, "--config is for an unpublished build, but {} is an install", paths.root());
  start_log(paths.logs(), "sprout");
  Playable playable(paths, arguments.update, stop);
  const Release& release = playable.pinned().release();
  const Launch& launch = launch_here(release.launch, release.name);
  const Chain chain(launch, paths, playable.pinned().ref(), arguments.server);
  begin_trace(arguments.trace);
  if (launch.mount && (load_state(paths).mode == InstallMode::store || !arguments.trace.empty())) {
    return run_mounted(chain, playable.mount("", arguments.trace), arguments, stop);
  }
  os::Command command = game_command(launch, paths.root(), arguments.game_arguments);
  command.environment[vfs::kTraceVariable] = arguments.trace;
  command.environment[vfs::kLayoutVariable] = playable.pinned().ref().layout.hex();
  command.environment[ipc::kDaemonVariable] = ipc::find_daemon(paths);
  return chain.run(command, stop);
}

cli::Result play(Arguments arguments) {
  const std::stop_source interrupts = catch_interrupts();
  if (!arguments.trace.empty()) arguments.trace = os::absolute(arguments.trace);
  const InstallPaths paths(os::absolute(arguments.folder));
  const os::Ending ending = os::info(paths.own())
                                ? play_install(find_install(arguments.folder), arguments, interrupts.get_token())
                                : play_build(paths.root(), arguments, interrupts.get_token());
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
