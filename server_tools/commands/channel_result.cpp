#include "server_tools/commands/channel_result.hpp"

#include <fmt/format.h>

#include "core/units.hpp"
#include "server_tools/commands/repo_option.hpp"
#include "server_tools/repo/expiry.hpp"

namespace sprout::ops {
namespace {

std::string version_and_platforms(const Offer& offer) {
  std::vector<std::string> platforms;
  for (const ReleaseRef& build : offer.builds) platforms.push_back(split_build_name(build.version).platform);
  if (platforms.empty() || platforms.front().empty()) return offer.version;
  return fmt::format("{} for {}", offer.version, fmt::join(platforms, " and "));
}

std::string describe(const Rollout& rollout) {
  std::string text =
      fmt::format("{} is {} {} of installs.\n", version_and_platforms(rollout.release),
                  rollout.halted ? "halted, after it was offered to" : "rolling out to", format_share(rollout.share));
  for (const Offer& earlier : rollout.earlier) text += fmt::format("Installs that have {} keep it.\n", earlier.version);
  return text;
}

std::string describe(const Upcoming& upcoming) {
  const bool sealed = upcoming.release.is_sealed();
  std::string when;
  if (upcoming.live_at != 0) when = (sealed ? " for " : " and goes live at ") + format_time(upcoming.live_at);
  if (upcoming.share != kEveryone) when += fmt::format(", for {} of installs", format_share(upcoming.share));
  return fmt::format(
      "{} is announced{}; players may download it ahead.\n{}", version_and_platforms(upcoming.release), when,
      sealed
          ? fmt::format("It stays sealed until 'sprout-ops promote {}' gives out its key.\n", upcoming.release.version)
          : "");
}

}  // namespace

cli::Command& declare_channel(cli::Command& command, ChannelArguments& arguments) {
  return declare_repo(command, arguments.repo)
      .text("--key", arguments.key, "The signing key", cli::Need::required)
      .text("--channel", arguments.channel, "The channel to change");
}

cli::Result change_channel(Repo& repo, const ChannelArguments& arguments, const std::string& what,
                           const std::function<void(Channel&)>& edit) {
  const Channel channel = ChannelWriter(repo, arguments.channel, SigningKey::load(arguments.key)).change(what, edit);
  tell_if_new(repo, channel);
  warn_of_expiry(repo);
  return describe_channel(channel);
}

void tell_if_new(const Repo& repo, const Channel& channel) {
  if (channel.sequence != 1) return;
  std::vector<std::string> others = repo.list("channels");
  std::erase(others, channel.name);
  if (others.empty()) return;
  cli::tell(fmt::format("The channel '{0}' is new, beside {1}. If that is a slip, delete channels/{0} and history/{0}.",
                        channel.name, fmt::join(others, ", ")));
}

std::vector<std::string> warn_of_expiry(const Repo& repo) {
  std::vector<std::string> warnings = expiry_warnings(read_channels(repo), unix_time());
  for (const std::string& warning : warnings) cli::tell("warning: " + warning);
  return warnings;
}

std::string format_share(uint32_t share) { return fmt::format("{:g}%", share * 100.0 / kEveryone); }

cli::Result describe_channel(const Channel& channel) {
  std::string text = fmt::format("Channel {} is at {} (sequence {}{}), and expires on {}.\n", channel.name,
                                 version_and_platforms(channel.release), channel.sequence,
                                 channel.required_sequence == channel.sequence ? ", a required update" : "",
                                 format_time(channel.expires));
  if (channel.rollout) text += describe(*channel.rollout);
  if (channel.upcoming) text += describe(*channel.upcoming);
  if (!channel.withdrawn.empty()) text += fmt::format("Withdrawn: {}.\n", fmt::join(channel.withdrawn, ", "));
  if (!channel.servers.empty()) text += fmt::format("Game servers listed: {}.\n", channel.servers.size());
  for (const std::string& mirror : channel.delivery.mirrors) text += fmt::format("Mirror: {}\n", mirror);
  if (!channel.delivery.reports.empty()) text += fmt::format("Health reports go to {}\n", channel.delivery.reports);
  return {Json::parse(encode(channel)), text};
}

cli::Result describe_channels(const std::vector<Channel>& channels) {
  cli::Result all{{{"channels", Json::array()}}, channels.empty() ? "The repo has no channel yet.\n" : ""};
  for (const Channel& channel : channels) {
    const cli::Result one = describe_channel(channel);
    all.json["channels"].push_back(one.json);
    all.text += one.text;
  }
  return all;
}

}  // namespace sprout::ops
