#include "core/crypto/trust.hpp"
#include "core/format/install_plan.hpp"
#include "core/install/pinned_release.hpp"
#include "downloader/jobs/channel_check.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/notes.hpp"
#include "downloader/jobs/real_files.hpp"
#include "downloader/jobs/switch_release.hpp"

// Installing from an installer file.
namespace sprout::downloader {
namespace {

constexpr std::chrono::seconds kBriefCheck{3};

// The file's channel may have expired: it only proves the release, as the one that an install last saw would.
void unpack(Job& job, const InstallerFile& file, const InstallPlan& plan) {
  Install& install = job.install();
  Trust trust{.keys = {plan.key}, .repo = plan.repo};
  const Envelope envelope = decode_envelope(file.read(channel_object(plan.channel)), "the installer's channel");
  Channel channel = open_channel(envelope, plan.channel, trust);
  if (std::ranges::count(named_releases(channel), plan.release) == 0) {
    fail(Fault::untrusted, "{} holds a release that its channel does not name; download it again", file.path());
  }
  install.change_state([&](InstallState& state) {
    state = {.url = net::check_repo_url(plan.url), .ca = plan.ca, .channel = plan.channel};
  });
  remember_channel(install, trust, channel);
  job.carry(&file);
  for (const Offer* offer : offers(channel)) {
    if (std::ranges::count(offer->builds, plan.release) != 0) keep_notes(job, *offer);
  }
  switch_release(job, plan.release, channel.sequence, Depth::boot, Switch::update);
  job.carry(nullptr);
}

// An old installer's release may have left the repo, so the newest is taken at once where that is possible.
void catch_up(Job& job) {
  try {
    check_channel(job, kBriefCheck);
    const InstallState state = job.install().state();
    if (state.live != state.current.value().ref) update_job(job);
  } catch (const Error& error) {
    job.check_stop();
    job.tell(fmt::format("Could not check for updates: {}.", error.what()));
  }
}

// For a player without FUSE. What is in the store is not downloaded again.
void give_up_streaming(Job& job) {
  Install& install = job.install();
  if (any_release_pinned(install.paths()))
    fail(Fault::busy, "{} is in use; close the game first", install.paths().root());
  check_channel(job);
  uninstall_job(job);
  install.change_state([](InstallState& state) { state.current = state.previous = state.fallback = std::nullopt; });
}

}  // namespace

Json setup_job(Job& job) {
  Install& install = job.install();
  const InstallerFile file(job.arguments().at("installer").get<std::string>());
  const InstallPlan plan = decode_install_plan(file.read(kPlanPart));
  const bool plain = job.arguments().at("plain").get<bool>();
  finish_switch(job);
  if (plain && install.state().current && install.state().mode == InstallMode::store) give_up_streaming(job);
  if (!install.state().current) {
    if (plan.stub || plain) return install_job(job);
    unpack(job, file, plan);
  }
  catch_up(job);
  return Json::object();
}

}  // namespace sprout::downloader
