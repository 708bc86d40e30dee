#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/iso_time.hpp"
#include "server_tools/repo/channel_edits.hpp"
#include "server_tools/repo/channels.hpp"
#include "server_tools/repo/releases.hpp"

namespace sprout::ops {
namespace {

// Not "", so that an empty --at from an unset shell variable is an error and not a release.
constexpr const char* kNoTime = "now";

struct Arguments {
  std::string version;
  std::string repo;
  std::string key;
  std::string channel = "live";
  std::string at = kNoTime;
  bool announce = false;
  bool required = false;
};

cli::Result promote(const Arguments& arguments) {
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  ChannelWriter channel(*repo, arguments.channel, SigningKey::load(arguments.key));
  const Offer offer{arguments.version, {load_release(*repo, arguments.version).ref}};
  return describe_channel(channel.change("promote " + offer.version, [&](Channel& edited) {
    if (arguments.at != kNoTime) return announce(edited, {offer, parse_time(arguments.at)});
    if (arguments.announce) return announce(edited, {offer});
    go_live(edited, offer, arguments.required ? Update::required : Update::optional);
  }));
}

}  // namespace

void add_promote(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    command.text("VERSION", arguments.version, "A published version; an older one rolls back", cli::Need::required)
        .text("--repo", arguments.repo, "The repo's folder", cli::Need::required)
        .text("--key", arguments.key, "The signing key", cli::Need::required)
        .text("--channel", arguments.channel, "The channel to change")
        .flag("--required", arguments.required, "Players must update before they play")
        .flag("--announce", arguments.announce, "Only let players download it ahead")
        .text("--at", arguments.at, "Announce it, to go live at a time such as 2030-05-01T18:00Z")
        .conflict("--at", "--announce")
        .conflict("--required", "--announce")
        .conflict("--required", "--at")
        .example("sprout-ops promote 1.1 --repo /srv/game --key studio.key");
  };
  program.add<Arguments>("promote", "Point a channel at a published version", declare, promote);
}

}  // namespace sprout::ops
