#include "server_tools/commands/channel_result.hpp"

#include "core/units.hpp"

namespace sprout::ops {

cli::Result describe_channel(const Channel& channel) {
  std::string text =
      fmt::format("Channel {} is at {} (sequence {}{}), and expires on {}.\n", channel.name, channel.release.version,
                  channel.sequence, channel.required_sequence == channel.sequence ? ", a required update" : "",
                  format_time(channel.expires));
  if (const auto& upcoming = channel.upcoming) {
    text += fmt::format("{} is announced{}; players may download it ahead.\n", upcoming->release.version,
                        upcoming->live_at == 0 ? "" : " and goes live at " + format_time(upcoming->live_at));
  }
  if (!channel.servers.empty()) text += fmt::format("Game servers listed: {}.\n", channel.servers.size());
  for (const std::string& mirror : channel.delivery.mirrors) text += fmt::format("Mirror: {}\n", mirror);
  if (!channel.delivery.reports.empty()) text += fmt::format("Health reports go to {}\n", channel.delivery.reports);
  return {Json::parse(encode(channel)), text};
}

}  // namespace sprout::ops
