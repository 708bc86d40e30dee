#include "launcher/actions/play.hpp"

#include "core/clock.hpp"
#include "core/config/config.hpp"
#include "core/files.hpp"
#include "core/format/trace.hpp"
#include "core/log/log.hpp"
#include "ipc/daemon.hpp"
#include "launcher/actions/reports.hpp"
#include "launcher/actions/sharing.hpp"
#include "launcher/game/game.hpp"
#include "launcher/play/chain.hpp"
#include "launcher/play/playable.hpp"
#include "launcher/play/trace_summary.hpp"
#include "vfs/environment.hpp"

namespace sprout::launcher {
namespace {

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

os::Ending run_mounted(const Chain& chain, const Mounted& mounted, const PlayRequest& request, Audience& audience) {
  // A game that waits in a read cannot act on the request to end.
  const std::stop_callback on_stop(audience.stop(), [&] { mounted.mount->cancel(); });
  return chain.run(game_command(chain.launch(), mounted.folder, request.game_arguments), audience);
}

}  // namespace

os::Ending play_build(const std::string& build, const PlayRequest& request, Audience& audience) {
  if (!os::info_of_target(build)) fail(Fault::not_found, "{} does not exist", build);
  if (!request.server.empty())
    fail(Fault::invalid, "--server is for an install; an unpublished build has no server list");
  const Config config = load_config(build, request.config);
  const Launch& launch = launch_here(config.launch, config.name);
  const Chain chain(launch);
  begin_trace(request.trace);
  const auto recorded = [&](const os::Ending& ending) {
    tell_of_trace(request.trace, launch, audience);
    return ending;
  };
  if (launch.mount && !request.trace.empty()) {
    // Beside the trace, so that the build stays as it is.
    const std::string mountpoint = request.trace + ".mount";
    const std::shared_ptr<void> tidy(nullptr, [&](void*) { std::remove(mountpoint.c_str()); });
    const Mounted mounted = mount_content(vfs::open_build(build, config.lookup),
                                          {.mountpoint = mountpoint, .player_folder = request.trace + ".player-files"},
                                          request.trace, audience);
    return recorded(run_mounted(chain, mounted, request, audience));
  }
  os::Command command = game_command(launch, build, request.game_arguments);
  command.environment[vfs::kTraceVariable] = request.trace;
  if (config.lookup == Lookup::windows) command.environment[vfs::kLookupVariable] = "windows";
  return recorded(chain.run(command, audience));
}

os::Ending play_install(const InstallPaths& paths, const PlayRequest& request, Audience& audience) {
  if (!request.config.empty())
    fail(Fault::invalid, "--config is for an unpublished build, but {} is an install", paths.root());
  start_log(paths.logs(), "sprout");
  ask_about_sharing(paths, audience);
  Playable playable(paths, request.update, audience);
  request.background ? playable.start_background() : playable.start_sharing();
  const Release& release = playable.pinned().release();
  const Launch& launch = launch_here(release.launch, release.name);
  const Chain chain(launch, playable.session(), playable.pinned().ref(), request.server);
  begin_trace(request.trace);
  const auto reported = [&](const os::Ending& ending) {
    report_play(playable.session(), playable.pinned().ref().layout, ending);
    tell_of_trace(request.trace, launch, audience);
    return ending;
  };
  if (launch.mount && (load_state(paths).mode == InstallMode::store || !request.trace.empty())) {
    return reported(run_mounted(chain, playable.mount(MountUse::play, "", request.trace), request, audience));
  }
  os::Command command = game_command(launch, paths.root(), request.game_arguments);
  command.environment[vfs::kTraceVariable] = request.trace;
  command.environment[vfs::kLayoutVariable] = playable.pinned().ref().layout.hex();
  command.environment[ipc::kDaemonVariable] = ipc::find_daemon(paths);
  return reported(chain.run(command, audience));
}

}  // namespace sprout::launcher
