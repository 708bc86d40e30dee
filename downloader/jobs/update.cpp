#include "core/format/choices.hpp"
#include "core/format/release_json.hpp"
#include "downloader/jobs/ahead.hpp"
#include "downloader/jobs/channel_check.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/notes.hpp"
#include "downloader/jobs/objects.hpp"
#include "downloader/jobs/real_files.hpp"
#include "downloader/jobs/reports.hpp"
#include "downloader/jobs/self_update.hpp"
#include "downloader/jobs/switch_release.hpp"
#include "downloader/upkeep/reclaim.hpp"

// The jobs that choose which release is current.
namespace sprout::downloader {
namespace {

constexpr std::chrono::seconds kCheckBeforePlay{3};
constexpr std::chrono::seconds kCheckAlone{10};

Depth depth_argument(const Job& job) {
  const std::string name = job.arguments().value("depth", "boot");
  if (name == "boot") return Depth::boot;
  return name == "fill" ? Depth::fill : Depth::all;
}

bool is_offline(const Error& error) { return error.fault() == Fault::network || error.fault() == Fault::timeout; }

Json outcome(Install& install, const InstallState& before, uint64_t downloaded_before) {
  const InstalledRelease current = current_release(install.paths(), install.state());
  return {{"name", install.open(current.ref.layout)->release().name},
          {"version", current.ref.version},
          {"from", before.current ? Json(before.current->ref.version) : Json()},
          {"changed", !before.current || before.current->ref.release != current.ref.release},
          {"complete", current.complete},
          {"downloaded", install.downloads().figures().downloaded - downloaded_before}};
}

Json follow(Job& job, const Channel& channel, Depth depth) {
  Install& install = job.install();
  const InstallState before = install.state();
  const uint64_t downloaded = install.downloads().figures().downloaded;
  const ReleaseRef& live = live_release(install, channel);
  if (before.current && before.current->ref.release != live.release) use_sealed_download(job, live);
  if (!before.current || before.current->ref != live || before.held ||
      (depth != Depth::boot && before.mode == InstallMode::store) || !is_placed(install, live.release)) {
    report_change(job, live, [&] { switch_release(job, live, channel.sequence, depth, Switch::update); });
    reclaim(install, Reclaim::cheaply, job.stop());
  }
  if (const std::optional<ReleaseRef> upcoming = install.state().upcoming; job.arguments().value("ahead", false)) {
    upcoming ? download_ahead(job, *upcoming, kCommandRank.urgency) : job.tell("No release is announced.");
  }
  return outcome(install, before, downloaded);
}

void choose_tags(Job& job, const ReleaseRef& ref) {
  const std::shared_ptr<OpenRelease> release = obtain_release(job, ref);
  change_choices(job.install().paths(), [&](Settings& settings) {
    settings.tags = known_tags(release->release(), job.arguments().at("tags"));
    settings.skipped_tags = known_tags(release->release(), job.arguments().at("skipped_tags"));
  });
}

// An install goes by the keys that it has. `key` may still be one of their line: a root that is older, or newer.
Channel fetch_for_key(Job& job, const Origin& origin, const std::string& name, Trust& trust, const Digest<32>& key) {
  if (std::ranges::count(trust.keys, key) > 0) return fetch_channel(job, origin, name, trust);
  try {
    Channel channel = fetch_channel(job, origin, name, trust);
    if (std::ranges::count(channel.grants, key, &Grant::root) > 0) return channel;
  } catch (const Error& error) {
    if (error.fault() != Fault::untrusted) throw;
  }
  fail(Fault::untrusted, "{} holds a game that trusts another key; choose another folder",
       job.install().paths().root());
}

// Whether gc has removed a release of which something is still missing, as happens to an old installer's.
bool is_stranded(Job& job, const InstalledRelease& release) {
  if (job.install().state().mode == InstallMode::plain) return false;
  try {
    get_object(job, job.install().origin(), layout_object(release.ref), Copy::any, kCheckBeforePlay, [](auto&&...) {});
    return false;
  } catch (const Error& error) {
    if (error.fault() != Fault::not_found) return false;
  }
  const Install::Completion counted = count_present(job.install(), *job.install().open(release.ref.layout), Depth::all);
  return counted.present < counted.size;
}

// Returns whether the server can be reached. What is installed plays in any case.
bool look_for_update(Job& job) {
  Install& install = job.install();
  const std::string version = install.state().current->ref.version;
  bool checked = false;
  try {
    const Channel channel = check_channel(job, kCheckBeforePlay);
    checked = true;
    const InstallState state = install.state();
    const bool required = state.update_required(*state.current);
    const bool repacked = !state.update_available(*state.current) && state.live != state.current->ref;
    const bool stranded = state.update_available(*state.current) && !state.held && is_stranded(job, *state.current);
    if (stranded) job.tell(fmt::format("The rest of version {} is no longer on the server.", version));
    if (job.arguments().value("update", false) || repacked || stranded || (required && !state.held)) {
      if (required) job.tell(fmt::format("Version {} is a required update.", state.live->version));
      follow(job, channel, Depth::boot);
    } else if (required) {
      fail(Fault::version, "version {} can no longer be played; run 'sprout update' to get {}", version,
           state.live->version);
    } else if (state.update_available(*state.current)) {
      job.tell(
          fmt::format("Version {} is available; 'sprout update' gets it. Playing {}.", state.live->version, version));
    }
    return true;
  } catch (const Error& error) {
    const bool offline = is_offline(error);
    const InstallState state = install.state();
    if (error.fault() == Fault::cancelled || (checked && !offline && state.update_required(*state.current))) throw;
    job.tell(fmt::format("Could not check for updates: {}.", error.what()));
    job.tell_if_refused();
    return !offline;
  }
}

}  // namespace

Json install_job(Job& job) {
  Install& install = job.install();
  finish_switch(job);
  const Json& arguments = job.arguments();
  const Origin origin{net::check_repo_url(arguments.at("url")), arguments.value("ca", install.origin().ca)};
  const InstallState before = install.state();
  const std::string name = arguments.value("channel", before.channel.empty() ? "live" : before.channel);
  check_object_name("channel", name);
  const InstallMode mode = arguments.value("plain", false) ? InstallMode::plain : InstallMode::store;
  if (before.current && before.mode != mode) {
    fail(Fault::invalid, "{} was installed {} --plain; run it the same way, or uninstall it first",
         install.paths().root(), mode == InstallMode::plain ? "without" : "with");
  }

  Trust trust = load_trust(install.paths());
  const auto key = arguments.at("key").get<Digest<32>>();
  if (trust.keys.empty() || (!before.current && std::ranges::count(trust.keys, key) == 0)) trust = {.keys = {key}};
  const Channel channel = fetch_for_key(job, origin, name, trust, key);
  install.change_state([&](InstallState& state) {
    if (!state.current) save(install.paths(), trust);
    // Each channel counts for itself.
    for (auto* held : {&state.current, &state.previous, &state.fallback}) {
      if (*held && state.channel != name) (*held)->sequence = 0;
    }
    std::tie(state.url, state.ca, state.channel, state.mode) = std::tie(origin.url, origin.ca, name, mode);
  });
  remember_channel(install, trust, channel);
  keep_notes(job, live_offer(install, channel));
  if (arguments.contains("tags")) choose_tags(job, live_release(install, channel));
  return follow(job, channel, depth_argument(job));
}

Json update_job(Job& job) {
  const bool finished = finish_switch(job);
  std::optional<Channel> channel;
  try {
    channel = check_channel(job, finished ? net::TimeLimit(kCheckBeforePlay) : net::TimeLimit());
  } catch (const Error& error) {
    // The update that was asked for is done, with or without the network.
    if (!finished || !is_offline(error)) throw;
    job.tell(fmt::format("Could not check for a newer release: {}.", error.what()));
    return outcome(job.install(), {}, job.install().downloads().figures().downloaded);
  }
  Json followed = follow(job, *channel, depth_argument(job));
  const bool fills = load_settings(job.install().paths()).fill_now() != FillPolicy::off;
  if (fills && job.arguments().value("fill_follows", false)) return followed;
  try {
    fetch_programs(job, kCommandRank.urgency);
  } catch (const Error& error) {  // the game is updated all the same
    job.check_stop();
    job.tell(fmt::format("Could not update the launcher: {}.", error.what()));
  }
  return followed;
}

Json check_job(Job& job) {
  const Clock::time_point started = Clock::now();
  const Channel channel = check_channel(job, kCheckAlone);
  return {{"live", live_offer(job.install(), channel).version},
          {"sequence", channel.sequence},
          {"expires", format_time(channel.expires)},
          {"took", format_duration(Clock::now() - started)}};
}

Json rollback_job(Job& job) {
  Install& install = job.install();
  finish_switch(job);
  const InstallState before = install.state();
  const uint64_t downloaded = install.downloads().figures().downloaded;
  const InstalledRelease& current = current_release(install.paths(), before);
  if (!before.previous) fail(Fault::not_found, "there is no earlier release to return to from {}", current.ref.version);
  if (before.held) fail(Fault::invalid, "this install is already rolled back to {}", current.ref.version);
  switch_release(job, before.previous->ref, before.previous->sequence, Depth::boot, Switch::rollback);
  return outcome(install, before, downloaded);
}

Json prepare_job(Job& job) {
  Install& install = job.install();
  current_release(install.paths(), install.state());
  finish_switch(job);
  const bool online = look_for_update(job);
  if (!online && install.state().fallback) recount(install);
  const InstallState state = install.state();
  const ReleaseRef& playing = online || !state.fallback ? state.current->ref : state.fallback->ref;
  if (playing != state.current->ref) {
    job.tell(fmt::format("Version {} is not all here yet, so version {} plays until the server is back.",
                         state.current->ref.version, playing.version));
  }
  ready_real_files(job, playing);
  return {{"release", playing}, {"online", online}};
}

}  // namespace sprout::downloader
