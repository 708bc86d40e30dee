#include <thread>

#include "core/clock.hpp"
#include "core/log/log.hpp"
#include "downloader/jobs/ahead.hpp"
#include "downloader/jobs/channel_check.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/self_update.hpp"
#include "downloader/jobs/sharing.hpp"
#include "downloader/jobs/switch_release.hpp"
#include "downloader/sources/throttle.hpp"
#include "downloader/upkeep/reclaim.hpp"

namespace sprout::downloader {
namespace {

using namespace std::chrono_literals;

constexpr auto kCheckInterval = 40s;  // with the channel's 10 s in a cache, a rollback arrives within a minute
constexpr auto kFillInterval = 5min;
constexpr auto kPolicyInterval = 500ms;
constexpr auto kFirstRetry = 1s;
constexpr auto kLastRetry = 30s;

void fill(Job& job, std::shared_ptr<OpenRelease> release, FillPolicy policy) {
  ReleaseDownload steps(job, std::move(release), kFillPagesRank);
  steps.fetch_patch();
  steps.fill(policy,
             [&](const ReleaseDownload::Pick& rest) { return fits_quota(job.install(), steps.cost(rest).disk); });
}

// The release in play first; then those that an update will want, so that it has nothing left to wait for.
void fill_all(Job& job, const std::shared_ptr<OpenRelease>& playing, FillPolicy policy) {
  Install& install = job.install();
  const InstallState state = install.state();
  if (policy == FillPolicy::off) return;
  const Install::Completion counted = recount(install);
  if (state.mode == InstallMode::store && (playing->ref() != state.current->ref || counted.present < counted.size)) {
    fill(job, playing, policy);
    if (playing->ref() != state.current->ref) fill(job, install.open(state.current->ref.layout), policy);
    recount(install);
    if (install.state().current->complete) job.tell("The install is complete.");
    reclaim(install, Reclaim::cheaply, job.stop());
  }
  fetch_programs(job, Urgency::fill);
  if (policy != FillPolicy::all || state.held) return;
  for (const std::optional<ReleaseRef>& ahead : {state.live, state.upcoming}) {
    if (ahead && ahead != state.current->ref) download_ahead(job, *ahead, Urgency::fill);
  }
}

// Returns whether the player's choice is no longer `policy`, as when the line becomes metered.
bool watch_policy(Throttle& throttle, FillPolicy policy, Clock::time_point until, const std::stop_token& stop) {
  while (Clock::now() < until && sleep_unless_stopped(kPolicyInterval, stop)) {
    if (throttle.state().fill != policy) return true;
  }
  return false;
}

// Starts afresh whenever the player's choice changes. `policy` is left as the one that it ended with.
void fill_as_chosen(Job& job, const std::shared_ptr<OpenRelease>& playing, FillPolicy& policy) {
  for (bool changed = true; changed && !job.stop().stop_requested();) {
    std::stop_source round;
    const std::stop_callback pass_on(job.stop(), [&] { round.request_stop(); });
    Throttle& throttle = job.install().throttle();
    throttle.refresh();
    policy = throttle.state().fill;  // stands if the settings cannot be read
    policy = load_settings(job.install().paths()).fill_now();
    const std::jthread watcher([&](const std::stop_token& over) {
      if (watch_policy(throttle, policy, Clock::time_point::max(), over)) round.request_stop();
    });
    try {
      Job working = job.beside(round.get_token());
      fill_all(working, playing, policy);
    } catch (const Error&) {
      if (job.stop().stop_requested() || !round.stop_requested()) throw;
    }
    changed = round.stop_requested();
  }
}

void keep_filling(Job& job, const std::shared_ptr<OpenRelease>& playing) {
  FillPolicy policy = job.install().throttle().state().fill;
  for (Clock::duration retry = kFirstRetry; !job.stop().stop_requested();) {
    Clock::duration pause = kFillInterval;
    try {
      fill_as_chosen(job, playing, policy);
      retry = kFirstRetry;
    } catch (const std::exception& exception) {
      if (job.stop().stop_requested()) return;
      if (as_error(exception).fault() == Fault::no_space && retry == kFirstRetry) job.tell(exception.what());
      log_error("in the background: {}", exception.what());
      pause = std::exchange(retry, std::min<Clock::duration>(retry * 2, kLastRetry));
    }
    // No choice asks for more than all, so an idle sproutd need not wake for one.
    const bool idle = policy == FillPolicy::all && pause == kFillInterval;
    idle ? sleep_unless_stopped(pause, job.stop())
         : watch_policy(job.install().throttle(), policy, Clock::now() + pause, job.stop());
  }
}

}  // namespace

// Filling may take hours, so it has a thread of its own, and starts afresh when the channel offers something else.
Json background_job(Job& job) {
  const std::shared_ptr<OpenRelease> playing = job.install().open(job.arguments().at("layout").get<Hash>());
  if (job.arguments().value("once", false)) {
    FillPolicy policy{};
    fill_as_chosen(job, playing, policy);
    return {};
  }
  const auto fill_beside = [&](const std::stop_token& stop) {
    Job filling = job.beside(stop);
    keep_filling(filling, playing);
  };
  const std::jthread sharer([&](const std::stop_token& stop) {
    Job sharing = job.beside(stop);
    keep_sharing(sharing);
  });
  std::jthread filler;
  std::pair<std::optional<ReleaseRef>, std::optional<ReleaseRef>> offered;
  for (bool checked = job.arguments().value("checked", false);; checked = false) {
    const Clock::time_point next_check = Clock::now() + kCheckInterval;
    try {
      if (!checked && !job.install().throttle().state().metered) check_channel(job, 10s);
    } catch (const Error& error) {
      job.check_stop();
      log_error("in the background: {}", error.what());
    }
    const InstallState state = job.install().state();
    if (std::exchange(offered, {state.live, state.upcoming}) != std::pair(state.live, state.upcoming) ||
        !filler.joinable()) {
      filler = std::jthread();
      filler = std::jthread(fill_beside);
    }
    job.sleep(next_check - Clock::now());
  }
}

}  // namespace sprout::downloader
