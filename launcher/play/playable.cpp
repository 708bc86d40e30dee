#include "launcher/play/playable.hpp"

#include "core/format/placed_files.hpp"
#include "core/format/release_json.hpp"
#include "core/install/play_mark.hpp"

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

Mounted Playable::mount(MountUse use, const std::string& mountpoint, const std::string& trace) {
  play_lock_.reset();  // a plain install's content holds its own
  return mount_install(session_.paths(), pinned_.ref().layout, use, mountpoint, trace, session_.audience());
}

}  // namespace sprout::launcher
