#pragma once

#include "core/format/install.hpp"
#include "core/format/servers.hpp"
#include "launcher/audience.hpp"

namespace sprout::launcher {

// The choice of a game server from an install's last verified list.
class ServerChoice {
 public:
  // Throws, with the remedy, if the server `wanted` cannot be joined with this version, or if none can. So nobody logs
  // in for nothing.
  ServerChoice(InstallPaths paths, std::string version, const std::string& wanted);

  // The one that was wanted; or the audience's pick. It is not remembered.
  // Empty if the channel lists none.
  std::optional<GameServer> choose(Audience& audience) const;

 private:
  bool can_join(const GameServer& server) const;
  const GameServer* find(std::string_view id) const;
  const GameServer& joinable(std::string_view id) const;
  std::string objection(const GameServer& server) const;
  GameServer pick(Audience& audience) const;

  InstallPaths paths_;
  std::string version_;
  std::vector<GameServer> servers_;
  std::optional<GameServer> wanted_;
};

}  // namespace sprout::launcher
