#include "server_tools/upkeep/verify.hpp"

#include "core/crypto/sha256.hpp"
#include "core/crypto/trust.hpp"
#include "core/format/notes.hpp"
#include "core/progress.hpp"
#include "server_tools/repo/channel_edits.hpp"
#include "server_tools/repo/channels.hpp"
#include "server_tools/repo/expiry.hpp"
#include "server_tools/upkeep/verify_packs.hpp"

namespace sprout::ops {
namespace {

// A failure to reach the repo says nothing about it, and is passed on.
void note_failure(Findings& findings, const std::string& subject, const std::function<void()>& check) {
  try {
    check();
  } catch (const Error& error) {
    const Fault fault = error.fault();
    if (fault == Fault::network || fault == Fault::io || fault == Fault::no_space) throw;
    findings.problems.push_back(fmt::format("{}: {}", subject, error.what()));
  }
}

void check_named(const Repo& repo, const std::string& object, const Hash& hash) {
  const std::optional<Bytes> bytes = repo.read(object);
  if (bytes && sha256(*bytes) == hash) return;
  fail(Fault::corrupt, "{} is {}; restore it from a backup", object, bytes ? "damaged" : "missing");
}

void check_channel(const Repo& repo, const std::string& name, const VerifyOptions& options, Findings& findings) {
  const Bytes object = repo.read(channel_object(name)).value_or("");
  Channel channel = open_signed(object, name, repo.address()).channel;
  if (options.trusted) {
    Trust trust{.keys = {*options.trusted}};
    open_channel(decode_envelope(object, "it"), name, trust);
  }
  for (const ReleaseRef& ref : named_releases(channel)) load_release(repo, ref);
  for (const Offer* offer : offers(channel)) {
    if (offer->notes) check_named(repo, notes_object(offer->version, *offer->notes), *offer->notes);
  }
  for (const auto& [platform, programs] : channel.programs) {
    const std::string pack = pack_object(programs.pack);
    if (repo.size_of(pack) == programs.size &&
        (options.quick || sha256(repo.read_range(pack, {0, programs.size})) == programs.hash))
      continue;
    fail(Fault::corrupt, "{} is missing or damaged; delete it, and run 'sprout-ops programs' for {}", pack, platform);
  }
  const int64_t now = unix_time();
  settle(channel, now);
  for (std::string& warning : expiry_warnings({channel}, now))
    (channel.expires < now ? findings.problems : findings.warnings).push_back(std::move(warning));
  if (const auto id = repo.read(kRepoIdObject); !id || decode_repo_id(*id) != channel.repo) {
    findings.warnings.push_back(fmt::format(
        "{} is not that of the channel '{}', so its players would refuse a new channel; restore it from a backup",
        kRepoIdObject, name));
  }
}

}  // namespace

Verified verify_repo(const Repo& repo, const VerifyOptions& options, Findings& findings) {
  const std::vector<std::string> channels = repo.list("channels");
  for (const std::string& name : channels) {
    note_failure(findings, channel_object(name), [&] { check_channel(repo, name, options, findings); });
  }
  const std::vector<ListedLayout> layouts = list_layouts(repo);
  if (channels.empty() && layouts.empty()) {
    fail(Fault::not_found, "{} holds no release; give the repo that 'publish --repo' wrote", repo.address());
  }

  PackCheck packs(repo);
  {
    Progress progress("Reading releases", layouts.size(), Progress::Unit::items);
    for (const ListedLayout& listed : layouts) {
      note_failure(findings, "version " + listed.version, [&] {
        try {
          const std::optional<StoredRelease> stored = load_listed(repo, listed);
          if (!stored) return;
          packs.expect(*stored);
          if (const auto& branding = stored->layout.branding) check_named(repo, branding_object(*branding), *branding);
        } catch (const Error&) {
          if (repo.size_of(listed.object.name)) throw;  // or else gc has just removed it
        }
      });
      progress.advance(1);
    }
  }
  Verified verified{channels.size(), layouts.size()};
  packs.run(options.quick, verified, findings);
  return verified;
}

}  // namespace sprout::ops
