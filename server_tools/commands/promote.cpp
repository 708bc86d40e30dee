#include <fmt/format.h>

#include <cmath>

#include "core/units.hpp"
#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/iso_time.hpp"
#include "server_tools/repo/channel_edits.hpp"
#include "server_tools/repo/offers.hpp"
#include "server_tools/seal/unseal.hpp"

namespace sprout::ops {
namespace {

struct Arguments : ChannelArguments {
  std::string version;
  std::string at = "now";
  std::string percent = "100";
  std::string notes;
  std::string sealed_with;
  std::vector<std::string> expected;
  std::vector<std::string> dropped;
  bool announce = false;
  bool required = false;
};

uint32_t parse_share(const std::string& text) {
  const std::string number = text.substr(0, text.find_last_not_of(" %") + 1);
  char* end = nullptr;
  const double share = std::strtod(number.c_str(), &end) * kEveryone / 100;
  if (*end != '\0' || !(share > 0.999 && share <= kEveryone)) {
    fail(Fault::invalid,
         "cannot use --percent '{}': give 0.01 to 100, like 5 or 0.5; 'sprout-ops halt' stops a rollout", text);
  }
  return static_cast<uint32_t>(std::lround(share));
}

// Until a channel names it, nothing signed says what a version in the repo is.
void check_expected(const Offer& offer, const std::vector<std::string>& expected) {
  for (const ReleaseRef& build : offer.builds) {
    if (expected.empty() || split_build_name(build.version).sealed) continue;
    if (std::ranges::count(expected, build.release.hex()) > 0) continue;
    fail(Fault::untrusted, "the repo's {} is release {}, which --expect does not name; find out who published it",
         build.version, build.release.hex());
  }
}

void check_platforms(const Channel& channel, const Offer& offer, const std::vector<std::string>& dropped) {
  for (const std::string& platform : platforms_left_out(channel.release, offer)) {
    if (std::ranges::count(dropped, platform) > 0) continue;
    fail(Fault::invalid,
         "version {0} has no build for {1}, which '{2}' serves now; publish one with --platform {1}, or end its "
         "updates with --drop-platform {1}",
         offer.version, platform, channel.name);
  }
}

struct Prepared {
  Offer offer;
  std::vector<Hash> seal_keys;
};

// Unsealing cannot be undone, so it comes after all that may refuse.
Prepared prepare(Repo& repo, const Arguments& arguments, const Channel& channel, bool later) {
  const Offer stored = load_offer(repo, arguments.version);
  check_expected(stored, arguments.expected);
  require_as_signed(stored, named_releases(channel));
  check_platforms(channel, stored, arguments.dropped);
  const bool has_notes = !arguments.notes.empty();
  if (later && stored.is_sealed()) {
    if (has_notes)
      fail(Fault::invalid, "anyone could read these notes while {} is sealed; give them when it goes live",
           stored.version);
    return {stored};
  }
  if (has_notes) store_notes(repo, stored.version, read_notes_file(arguments.notes));
  const SigningKey key = SigningKey::load(arguments.sealed_with.empty() ? arguments.key : arguments.sealed_with);
  std::vector<Hash> seal_keys = unseal(repo, stored.version, key, repo);
  Prepared prepared{load_offer(repo, stored.version), std::move(seal_keys)};
  if (prepared.offer.is_sealed())
    fail(Fault::corrupt, "{} did not unseal; publish it under a new version", stored.version);
  check_expected(prepared.offer, arguments.expected);
  return prepared;
}

cli::Result promote(const Arguments& arguments) {
  const uint32_t share = parse_share(arguments.percent);
  const int64_t live_at = arguments.at != "now" ? parse_time(arguments.at) : 0;
  const bool later = arguments.announce || live_at > unix_time();
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  const Channel seen = ChannelWriter(*repo, arguments.channel, SigningKey::load(arguments.key)).read();
  if (share != kEveryone) require_live(seen);
  const Prepared prepared = prepare(*repo, arguments, seen, later);
  const Offer& offer = prepared.offer;
  const std::string what = fmt::format("{} {}{}", later ? "announce" : "promote", offer.version,
                                       share == kEveryone ? "" : " to " + format_share(share));
  return change_channel(*repo, arguments, what, [&](Channel& channel) {
    give_out(channel, prepared.seal_keys);
    if (later) return announce(channel, {offer, live_at, share});
    if (share != kEveryone) return roll_out(channel, offer, share);
    go_live(channel, offer, arguments.required ? Update::required : Update::optional);
  });
}

}  // namespace

void add_promote(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    command.text("VERSION", arguments.version, "A published version", cli::Need::required);
    declare_channel(command, arguments)
        .text("--percent", arguments.percent, "Start, raise or resume a rollout to this share of installs")
        .flag("--required", arguments.required, "Players must update before they play")
        .flag("--announce", arguments.announce, "Only let players download it ahead")
        .text("--at", arguments.at, "Announce it, to go live at a time such as 2030-05-01T18:00Z")
        .text("--notes", arguments.notes, "A text file of release notes, in place of those that it has")
        .text("--sealed-with", arguments.sealed_with, "The key that a sealed version was published with, if not --key")
        .list("--expect", arguments.expected, "The \"release\" hash that 'publish --json' gave; one for each build")
        .list("--drop-platform", arguments.dropped, "Go on though the version has no build for this platform")
        .conflict("--at", "--announce")
        .conflict("--percent", "--announce")
        .conflict("--required", "--announce")
        .conflict("--required", "--at")
        .conflict("--required", "--percent")
        .example("sprout-ops promote 1.1 --repo /srv/game --key studio.key --percent 5");
  };
  program.add<Arguments>("promote", "Point a channel at a published version", declare, promote);
}

}  // namespace sprout::ops
