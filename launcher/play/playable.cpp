#include "launcher/play/playable.hpp"

#include "core/cli/command_line.hpp"
#include "core/log/log.hpp"
#include "vfs/recorder.hpp"

namespace sprout::launcher {

Mounted mount_content(std::unique_ptr<vfs::Content> content, vfs::MountOptions options, const std::string& trace) {
  Mounted mounted{.content = trace.empty() ? std::move(content) : vfs::record(std::move(content), trace)};
  options.recording = !trace.empty();
  options.tell = [](const std::string& text) {
    log_info("{}", text);
    cli::tell(text);
  };
  mounted.mount = std::make_unique<vfs::Mount>(*mounted.content, options);
  mounted.folder = mounted.mount->folder();
  return mounted;
}

Playable::Playable(const InstallPaths& paths, bool update, const std::stop_token& cancel, std::function<void()> stopped)
    : session_(paths),
      prepared_(session_.run({{"job", "prepare"}, {"update", update}}, cancel)),
      pinned_(paths, prepared_.at("release").at("layout").get<Hash>()) {
  session_.start({{"job", "background"}, {"layout", pinned_.ref().layout}, {"checked", prepared_.at("online")}},
                 std::move(stopped));
}

Mounted Playable::mount(const std::string& mountpoint, const std::string& trace) const {
  const InstallPaths& paths = session_.paths();
  std::string folder = mountpoint;
  std::optional<os::File> claim;
  // The same folder each time where possible, as games remember paths.
  for (int number = 1; folder.empty(); ++number) {
    const std::string candidate = paths.own(fmt::format("mount-{}", number));
    if (claim.emplace(candidate + ".lock", os::Open::edit_or_create).try_lock(os::Lock::exclusive)) folder = candidate;
  }
  Mounted mounted = mount_content(vfs::open_content(paths.root(), {.layout = pinned_.ref().layout}),
                                  {.mountpoint = folder,
                                   .player_folder = paths.player_folder(),
                                   .state_file = paths.own("stand-ins-seen"),
                                   .outage_limit = std::chrono::seconds(load_settings(paths).outage_limit)},
                                  trace);
  mounted.claim = std::move(claim);
  return mounted;
}

}  // namespace sprout::launcher
