#include "launcher/play/playable.hpp"

#include "core/format/placed_files.hpp"
#include "core/format/release_json.hpp"
#include "core/install/play_mark.hpp"
#include "core/log/log.hpp"
#include "vfs/recorder.hpp"

namespace sprout::launcher {
namespace {

constexpr int kPrepareAttempts = 5;

bool has_real_files(const InstallPaths& paths, const Hash& release) {
  const std::optional<PlacedSummary> placed = load_placed_summary(paths.own(kPlacedRecord));
  return (!placed || placed->release == release) && !load_state(paths).switching;
}

// sproutd cannot even start on a disk that is quite full, but what is installed still plays.
Json choose_release(Session& session, bool update) {
  try {
    return session.run({{"job", "prepare"}, {"update", update}});
  } catch (const Error& error) {
    const InstallState state = load_state(session.paths());
    if (error.fault() != Fault::no_space || !state.current || state.update_required(*state.current)) throw;
    for (const auto* held : {&state.fallback, &state.current}) {
      if (!*held || !has_real_files(session.paths(), (*held)->ref.release)) continue;
      session.audience().note(fmt::format("The disk is full: {}. Playing {}.", error.what(), (*held)->ref.version));
      return {{"release", (*held)->ref}, {"online", false}};
    }
    throw;
  }
}

}  // namespace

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

Playable::Playable(const InstallPaths& paths, bool update, Audience& audience)
    : session_(paths, audience),
      prepared_(prepare(update)),
      pinned_(paths, prepared_.at("release").at("layout").get<Hash>()),
      play_mark_(mark_playing(paths, pinned_.ref().layout)) {}

void Playable::start_background(std::function<void()> stopped) {
  session_.start({{"job", "background"}, {"layout", pinned_.ref().layout}, {"checked", prepared_.at("online")}},
                 std::move(stopped));
}

// Another launcher's update may get in between the answer and the lock.
Json Playable::prepare(bool update) {
  const InstallPaths& paths = session_.paths();
  for (int attempt = 0; attempt < kPrepareAttempts; ++attempt) {
    Json prepared = choose_release(session_, update);
    play_lock_.emplace(paths.play_lock(), os::Open::edit_or_create).lock(os::Lock::shared);
    if (has_real_files(paths, prepared.at("release").at("release").get<Hash>())) return prepared;
    play_lock_.reset();
  }
  fail(Fault::busy, "the files in {} keep changing; run 'sprout update', and then play", paths.root());
}

Mounted Playable::mount(const std::string& mountpoint, const std::string& trace) {
  play_lock_.reset();  // a plain install's content holds its own
  return mount_install(session_.paths(), pinned_.ref().layout, mountpoint, trace, session_.audience());
}

Mounted mount_install(const InstallPaths& paths, const Hash& layout, const std::string& mountpoint,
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
                                   .outage_limit = std::chrono::seconds(load_settings(paths).outage_limit)},
                                  trace, audience);
  mounted.claim = std::move(claim);
  return mounted;
}

}  // namespace sprout::launcher
