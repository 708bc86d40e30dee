#include "launcher/play/chain.hpp"

#include "launcher/game/game.hpp"
#include "launcher/login/login.hpp"
#include "launcher/login/token_keeper.hpp"
#include "launcher/play/prerequisites.hpp"

namespace sprout::launcher {

Chain::Chain(Launch launch, Session& session, const ReleaseRef& release, const std::string& server)
    : launch_(std::move(launch)),
      installed_(Installed{session.paths(), release.release,
                           ServerChoice(session.paths(), split_build_name(release.version).version, server),
                           &session.tokens()}) {}

os::Ending Chain::run(os::Command game, Audience& audience) const {
  game.environment[ipc::kHandOffVariable] = "";  // in case this launcher was itself started by a game
  if (installed_) run_prerequisites(installed_->paths, installed_->release, launch_.prerequisites, game, audience);
  std::optional<ipc::HandOff> hand_off;
  if (!launch_.login.empty() && installed_) {
    hand_off = installed_->tokens->log_in_for_game(command_beside(game, launch_.login));
  } else if (!launch_.login.empty()) {
    log_in(command_beside(game, launch_.login), hand_off.emplace(), audience);
  }
  if (const auto server = installed_ ? installed_->servers.choose(audience) : std::nullopt) {
    (hand_off ? *hand_off : hand_off.emplace()).put_server(*server);
  }
  if (audience.stop().stop_requested()) fail(Fault::cancelled, "the start was cancelled");
  if (hand_off) game.environment[ipc::kHandOffVariable] = hand_off->offer();
  return run_game(game, audience);
}

}  // namespace sprout::launcher
