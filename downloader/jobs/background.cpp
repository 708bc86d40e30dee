#include "core/log/log.hpp"
#include "downloader/jobs/ahead.hpp"
#include "downloader/jobs/channel_check.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/switch_release.hpp"
#include "downloader/upkeep/reclaim.hpp"

namespace sprout::downloader {
namespace {

using namespace std::chrono_literals;

constexpr auto kCheckInterval = 5min;
constexpr auto kFirstRetry = 1s;
constexpr auto kLastRetry = 30s;

void fill(Job& job, std::shared_ptr<OpenRelease> release, FillPolicy policy) {
  ReleaseDownload steps(job, std::move(release), kFillPagesRank);
  steps.fetch_patch();
  steps.fill(policy,
             [&](const ReleaseDownload::Pick& rest) { return fits_quota(job.install(), steps.cost(rest).disk); });
}

// The release in play first; then those that an update will want, so that it has nothing left to wait for.
void fill_all(Job& job, const std::shared_ptr<OpenRelease>& playing) {
  Install& install = job.install();
  const FillPolicy policy = load_settings(install.paths()).fill;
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
  if (policy != FillPolicy::all || state.held) return;
  for (const std::optional<ReleaseRef>& ahead : {state.live, state.upcoming}) {
    if (ahead && ahead != state.current->ref) download_ahead(job, *ahead, Urgency::fill);
  }
}

}  // namespace

Json background_job(Job& job) {
  const std::shared_ptr<OpenRelease> playing = job.install().open(job.arguments().at("layout").get<Hash>());
  Clock::duration retry = kFirstRetry;
  Clock::time_point next_check = Clock::now() + (job.arguments().value("checked", false) ? kCheckInterval : 0s);
  const auto survive = [&](const auto& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      job.check_stop();
      if (error.fault() == Fault::no_space && retry == kFirstRetry) job.tell(error.what());
      log_error("in the background: {}", error.what());
      return false;
    }
  };
  while (true) {
    if (Clock::now() >= next_check) {
      survive([&] { check_channel(job, 10s); });
      next_check = Clock::now() + kCheckInterval;
    }
    if (survive([&] { fill_all(job, playing); })) {
      retry = kFirstRetry;
      job.sleep(next_check - Clock::now());
    } else {
      job.sleep(retry);
      retry = std::min<Clock::duration>(retry * 2, kLastRetry);
    }
  }
}

}  // namespace sprout::downloader
