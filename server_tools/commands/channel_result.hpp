#pragma once

#include "core/cli/command_line.hpp"
#include "server_tools/repo/channels.hpp"

// What the commands that change a channel share.
namespace sprout::ops {

struct ChannelArguments {
  std::string repo;
  std::string key;
  std::string channel = "live";
};

cli::Command& declare_channel(cli::Command& command, ChannelArguments& arguments);

// Edits, signs and swaps the channel, warns of what will expire in the repo, and describes the result.
cli::Result change_channel(Repo& repo, const ChannelArguments& arguments, const std::string& what,
                           const std::function<void(Channel&)>& edit);
// A slip in a channel's name makes a new one, which no player follows.
void tell_if_new(const Repo& repo, const Channel& channel);
// Returns what it told.
std::vector<std::string> warn_of_expiry(const Repo& repo);

cli::Result describe_channel(const Channel& channel);
cli::Result describe_channels(const std::vector<Channel>& channels);
std::string format_share(uint32_t share);

}  // namespace sprout::ops
