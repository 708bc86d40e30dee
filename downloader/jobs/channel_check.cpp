#include "downloader/jobs/channel_check.hpp"

#include "core/crypto/sha256.hpp"
#include "core/crypto/trust.hpp"
#include "core/files.hpp"
#include "core/format/chain_files.hpp"
#include "core/install/own_programs.hpp"
#include "core/os/process.hpp"
#include "downloader/jobs/notes.hpp"
#include "downloader/jobs/objects.hpp"
#include "downloader/jobs/sealed.hpp"
#include "downloader/plan/offer_choice.hpp"
#include "downloader/sources/hosts.hpp"

namespace sprout::downloader {
namespace {

void check_expiry(const Channel& channel, std::optional<int64_t> server_time) {
  const int64_t now = unix_time();
  if (now <= channel.expires) return;
  if (server_time && *server_time <= channel.expires) {
    fail(Fault::untrusted, "this computer's clock says {} but the server's says {}; correct the clock to get updates",
         format_time(now), format_time(*server_time));
  }
  fail(Fault::untrusted, "the channel '{}' expired on {}; its publisher must renew it before there can be updates",
       channel.name, format_time(channel.expires));
}

void adjust_go_live(Channel& channel, std::optional<int64_t> server_time) {
  if (!channel.upcoming || channel.upcoming->live_at == 0) return;
  const int64_t now = unix_time();
  const int64_t true_time = std::max(server_time.value_or(now), channel.issued);
  channel.upcoming->live_at = std::max<int64_t>(channel.upcoming->live_at + now - true_time, 1);
}

// In a file of its own, which no report includes.
Bytes rollout_secret(const InstallPaths& paths) {
  const std::string path = paths.own("rollout-secret");
  if (!os::info(path)) create_file(path, to_hex(random_bytes(16)));
  return read_file(path);
}

// Numbers under a key that is revoked as stolen mean nothing, and no other number may stand above the channel's.
void forget_false_numbers(InstallState& state, const Trust& before, const Channel& channel) {
  const uint64_t known = before.grant ? before.grant->number : 0;
  const bool theft = !channel.grants.empty() && channel.grants.back().last_theft > known;
  for (auto* held : {&state.current, &state.previous, &state.fallback, &state.switching}) {
    if (*held && (theft || (*held)->sequence > channel.sequence)) (*held)->sequence = 0;
  }
}

bool has_seen_newer(const Trust& stored, const Trust& trust, const Channel& channel) {
  const auto place = [&](const Trust& each) {
    const auto seen = each.sequences.find(channel.name);
    return std::pair(each.grant ? each.grant->number : 0, seen != each.sequences.end() ? seen->second : 0);
  };
  return place(stored) > place(trust);
}

void obtain_document(Job& job, const std::string& object, const Hash& hash) {
  const std::string path = job.install().paths().document(hash);
  if (const auto stored = read_file_if_exists(path); stored && sha256(*stored) == hash) return;
  get_object(
      job, job.install().origin(), object, Copy::any, {}, [&](const net::Document& document, const std::string& url) {
        if (sha256(document.bytes) != hash) {
          fail(Fault::corrupt, "{} is damaged or stale: it is not what the channel names", net::public_part(url));
        }
        make_folders(job.install().paths().documents());
        // Where it is merely missing, another job may have just saved and locked it, so that one stays.
        if (!create_file(path, document.bytes) && read_file(path) != document.bytes) replace_file(path, document.bytes);
      });
}

}  // namespace

Channel fetch_channel(Job& job, const Origin& origin, const std::string& name, Trust& trust, net::TimeLimit limit) {
  Channel channel;
  try {
    // What one copy has taught refuses any older one that follows it.
    get_object(job, origin, channel_object(name), Copy::newest, limit,
               [&](const net::Document& document, const std::string& url) {
                 Trust learnt = trust;
                 Channel opened = open_channel(
                     decode_envelope(document.bytes, fmt::format("the reply from {}", net::public_part(url))), name,
                     learnt);
                 check_expiry(opened, document.server_time);
                 adjust_go_live(opened, document.server_time);
                 channel = std::move(opened);
                 trust = std::move(learnt);
               });
  } catch (const Error& error) {
    if (error.fault() != Fault::not_found) throw;
    fail(Fault::not_found, "{}; check the address, and that a release is published on the channel '{}'", error.what(),
         name);
  }
  return channel;
}

const Offer& live_offer(const Install& install, const Channel& channel) {
  Chooser chooser{.platform = std::string(os::platform()), .now = unix_time()};
  const InstallState state = install.state();
  if (const auto& taken = state.switching ? state.switching : state.current) chooser.installed = taken->ref.release;
  if (channel.rollout || channel.upcoming) chooser.secret = rollout_secret(install.paths());
  return choose_offer(channel, chooser);
}

const ReleaseRef& live_release(const Install& install, const Channel& channel) {
  return *live_offer(install, channel).build_for(os::platform());
}

// At once, as the next start would run them, and they may be a thief's.
void drop_withdrawn_programs(const InstallPaths& paths, const std::optional<ProgramsRef>& wanted) {
  const OwnPrograms programs(paths);
  const std::optional<ProgramSets> sets = programs.load();
  if (sets && sets->next && (!wanted || sets->next != wanted->hash))
    programs.change([](ProgramSets& all) { all.next.reset(); });
}

void remember_channel(Install& install, const Trust& trust, const Channel& channel) {
  install.change_state([&](InstallState& state) {
    // Another job may have seen a newer channel meanwhile.
    const Trust stored = load_trust(install.paths());
    if (has_seen_newer(stored, trust, channel)) return;
    forget_false_numbers(state, stored, channel);
    if (trust != stored) save(install.paths(), trust);
    save_servers(install.paths(), channel.servers);
    save_delivery(install.paths(), channel.delivery);
    install.hosts().list(state.url, channel.delivery.mirrors);
    state.live = live_release(install, channel);
    const auto programs = channel.programs.find(std::string(os::platform()));
    state.programs = programs == channel.programs.end() ? std::nullopt : std::optional(programs->second);
    drop_withdrawn_programs(install.paths(), state.programs);
    const bool withdrawn =
        state.current &&
        std::ranges::count(channel.withdrawn, split_build_name(state.current->ref.version).version) > 0;
    state.required_sequence = withdrawn ? channel.sequence : channel.required_sequence;
    state.channel_expires = channel.expires;
    state.upcoming.reset();
    const ReleaseRef* next = channel.upcoming ? channel.upcoming->release.build_for(os::platform()) : nullptr;
    if (next != nullptr && *next != state.live) state.upcoming = *next;
    look_for_seal_key(install.paths(), channel, state);
    if (state.current && state.current->ref.release == state.live->release) state.current->sequence = channel.sequence;
  });
}

Channel check_channel(Job& job, net::TimeLimit limit) {
  Install& install = job.install();
  Trust trust = load_trust(install.paths());
  if (trust.keys.empty() || install.origin().url.empty()) {
    fail(Fault::untrusted, "{} has lost its address or its key; run 'sprout install' on it again",
         install.paths().root());
  }
  Channel channel = fetch_channel(job, install.origin(), install.state().channel, trust, limit);
  remember_channel(install, trust, channel);
  keep_notes(job, live_offer(install, channel));
  return channel;
}

std::shared_ptr<OpenRelease> obtain_release(Job& job, const ReleaseRef& ref) {
  const std::lock_guard adding(job.install().releases_mutex());
  obtain_document(job, release_object(ref.version), ref.release);
  obtain_document(job, layout_object(ref), ref.layout);
  std::shared_ptr<OpenRelease> release = job.install().open(ref.layout);
  if (release->ref() != ref) fail(Fault::corrupt, "the layout of release {} belongs to another release", ref.version);
  return release;
}

}  // namespace sprout::downloader
