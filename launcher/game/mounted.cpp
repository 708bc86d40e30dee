#include "launcher/game/mounted.hpp"

#include "core/log/log.hpp"
#include "vfs/recorder.hpp"

namespace sprout::launcher {

Mounted mount_content(std::unique_ptr<vfs::Content> content, vfs::MountOptions options, const std::string& trace,
                      Audience& audience) {
  Mounted mounted{.content = trace.empty() ? std::move(content) : vfs::record(std::move(content), trace)};
  options.recording = !trace.empty();
  options.tell = [&audience](const std::string& text) {
    log_info("{}", text);
    audience.note(text);
  };
  mounted.mount = std::make_unique<vfs::Mount>(*mounted.content, options);
  mounted.folder = mounted.mount->folder();
  return mounted;
}

Mounted mount_install(const InstallPaths& paths, const Hash& layout, MountUse use, const std::string& mountpoint,
                      const std::string& trace, Audience& audience) {
  std::string folder = mountpoint;
  std::optional<os::File> claim;
  // The same folder each time where possible, as games remember paths.
  for (int number = 1; folder.empty(); ++number) {
    const std::string candidate = paths.own(fmt::format("mount-{}", number));
    if (claim.emplace(candidate + ".lock", os::Open::edit_or_create).try_lock(os::Lock::exclusive)) folder = candidate;
  }
  Mounted mounted = mount_content(vfs::open_content(paths.root(), {.layout = layout}),
                                  {.mountpoint = folder,
                                   .player_folder = paths.player_folder(),
                                   .state_file = paths.own("stand-ins-seen"),
                                   .steps_file = use == MountUse::play ? paths.own("start-steps") : "",
                                   .outage_limit = std::chrono::seconds(load_settings(paths).outage_limit)},
                                  trace, audience);
  mounted.claim = std::move(claim);
  return mounted;
}

}  // namespace sprout::launcher
