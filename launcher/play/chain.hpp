#pragma once

#include "core/os/process.hpp"
#include "launcher/play/server_choice.hpp"
#include "launcher/session.hpp"

namespace sprout::launcher {

// What follows the check for an update: prerequisites, login, the choice of a server, and the game.
class Chain {
 public:
  // For an unpublished build, which has only the login.
  explicit Chain(Launch launch) : launch_(std::move(launch)) {}
  // `server` is the id that the player gave, if any.
  Chain(Launch launch, Session& session, const ReleaseRef& release, const std::string& server);

  const Launch& launch() const { return launch_; }
  // Throws, and starts no game, if a step fails or is cancelled.
  os::Ending run(os::Command game, Audience& audience) const;

 private:
  struct Installed {
    InstallPaths paths;
    Hash release;
    ServerChoice servers;
    TokenKeeper* tokens;
  };

  Launch launch_;
  std::optional<Installed> installed_;
};

}  // namespace sprout::launcher
