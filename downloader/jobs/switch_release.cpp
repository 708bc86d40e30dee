#include "downloader/jobs/switch_release.hpp"

#include "core/clock.hpp"
#include "core/format/placed_files.hpp"
#include "downloader/jobs/channel_check.hpp"
#include "downloader/jobs/real_files.hpp"

namespace sprout::downloader {
namespace {

void download(ReleaseDownload& steps, Store& store, Depth depth, const std::string& action) {
  if (depth == Depth::boot) {
    std::vector<LocatedChunk> boot_set = steps.boot_set();
    const Cost cost = steps.cost(boot_set);
    steps.announce(action, cost.download, cost.disk);
    return steps.fetch(std::move(boot_set), kCommandRank);
  }
  steps.fetch_trees();
  bool takes_all = true;
  const auto pick = [&takes_all, selected = steps.selected(depth)](const Entry& entry) {
    const std::optional<size_t> level = selected(entry);
    takes_all &= level.has_value();
    return level;
  };
  if (Cost cost = steps.cost(pick); cost.missing > 0) {
    steps.announce(action, cost.download, cost.disk);
    const std::shared_ptr<void> expecting = store.expect(cost.disk);
    steps.fetch(pick, std::move(cost.lacking), kCommandRank.urgency);
  }
  // What is left of it belongs to files that were not selected.
  if (!takes_all) steps.fetch(steps.staged(Stage::boot), kCommandRank);
}

void make_current(InstallState& state, InstalledRelease next, Switch why) {
  if (state.current && state.current->ref.release == next.ref.release) {
    next.activated = state.current->activated;
  } else if (state.current) {
    state.previous = state.current;
    if (state.current->complete) state.fallback = state.current;
  }
  state.current = std::move(next);
  if (why == Switch::rollback) state.fallback.reset();
  state.incoming.reset();
  state.held = why == Switch::rollback;
}

Install::Completion count_placed(const Install& install, const InstalledRelease& current) {
  const uint64_t bytes = load_placed_summary(install.paths().own(kPlacedRecord)).value_or(PlacedSummary()).bytes;
  if (is_placed(install, current.ref.release)) return {bytes, bytes};
  const uint64_t whole = install.open(current.ref.layout)->release().bytes;
  return {std::max(whole, bytes + 1), bytes};
}

}  // namespace

Install::Completion recount(Install& install) {
  const InstalledRelease current = current_release(install.paths(), install.state());
  const Install::Completion counted = install.state().mode == InstallMode::plain
                                          ? count_placed(install, current)
                                          : count_present(install, *install.open(current.ref.layout));
  const bool complete = counted.present == counted.size;
  if (complete && !current.complete) install.store().sync();
  install.change_state([&](InstallState& state) {
    if (state.current->ref != current.ref) return;
    state.current->complete = complete;
    if (complete) state.fallback.reset();
  });
  install.set_completion(counted);
  return counted;
}

void switch_release(Job& job, const ReleaseRef& ref, uint64_t sequence, Depth depth, Switch why) {
  Install& install = job.install();
  const InstallState before = install.state();
  const bool same = before.current && before.current->ref == ref;
  ReleaseDownload steps(job, obtain_release(job, ref), kCommandRank);
  if (!same) install.change_state([&](InstallState& state) { state.incoming = ref; });
  std::string action = why == Switch::rollback ? "Returning to" : "Updating to";
  if (same || !before.current) action = "Installing";
  const bool plain = before.mode == InstallMode::plain;
  if (!plain || !same) steps.fetch_patch();
  if (!plain) download(steps, install.store(), depth, action);
  install.store().sync();

  const auto changing = job.lock_changes();
  const std::optional<InstalledRelease> current = install.state().current;
  // Another launcher may have gone on to a newer release while this one was downloading.
  if (why == Switch::update && current && current->sequence > sequence) return;
  if (current && !same) recount(install);
  const auto change = [&](InstallState& state) {
    make_current(state, {ref, sequence, unix_time_in<std::chrono::nanoseconds>(), same && before.current->complete},
                 why);
    if (plain) state.fallback.reset();
  };
  const bool placed = current && current->ref.release == ref.release && is_placed(install, ref.release);
  placed ? install.change_state(change) : place_release(job, steps, action, change);
  recount(install);
}

}  // namespace sprout::downloader
