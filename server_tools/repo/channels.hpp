#pragma once

#include "core/crypto/signing.hpp"
#include "core/format/channel.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

enum class Update { optional, required };

// What every channel says, whoever signed it. Those that cannot be read are left out.
std::vector<Channel> read_channels(const Repo& repo);

// Changes one channel. Each change takes the next sequence number, and none is lost to a racing writer.
class ChannelWriter {
 public:
  // Fails at once if this key may not change the channel.
  ChannelWriter(Repo& repo, std::string name, SigningKey key);

  Channel go_live(const ReleaseRef& release, Update update);
  Channel announce(const Upcoming& upcoming);
  Channel list_servers(const std::vector<GameServer>& servers);

 private:
  Channel open(ByteView object) const;
  Channel change(const std::function<void(Channel&)>& edit);

  Repo& repo_;
  std::string name_;
  SigningKey key_;
};

// The repo's id, which is made on first use.
std::string establish_repo_id(Repo& repo);

}  // namespace sprout::ops
