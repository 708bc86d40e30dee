#include <fmt/format.h>

#include <cmath>

#include "core/units.hpp"
#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/iso_time.hpp"
#include "server_tools/repo/channel_edits.hpp"
#include "server_tools/repo/offers.hpp"

namespace sprout::ops {
namespace {

struct Arguments : ChannelArguments {
  std::string version;
  std::string at = "now";  // not "", so that an empty --at from an unset shell variable is an error and not a release
  std::string percent = "100";
  std::string notes = kNotGiven;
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
    if (expected.empty() || std::ranges::count(expected, build.release.hex()) > 0) continue;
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

cli::Result promote(const Arguments& arguments) {
  const uint32_t share = parse_share(arguments.percent);
  const bool later = arguments.announce || arguments.at != "now";
  const int64_t live_at = arguments.at != "now" ? std::max<int64_t>(parse_time(arguments.at), 1) : 0;
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  const ChannelWriter writer(*repo, arguments.channel, SigningKey::load(arguments.key));
  Offer offer = load_offer(*repo, arguments.version);
  check_expected(offer, arguments.expected);
  check_platforms(writer.read(), offer, arguments.dropped);
  if (arguments.notes != kNotGiven) {
    store_notes(*repo, offer.version, read_notes_file(arguments.notes));
    offer.notes = load_offer(*repo, offer.version).notes;
  }
  const std::string what = fmt::format("{} {}{}", later ? "announce" : "promote", offer.version,
                                       share == kEveryone ? "" : " to " + format_share(share));
  return change_channel(*repo, arguments, what, [&](Channel& channel) {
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
