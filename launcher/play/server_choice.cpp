#include "launcher/play/server_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/format/chain_files.hpp"
#include "core/printable.hpp"
#include "launcher/server_survey.hpp"

namespace sprout::launcher {

ServerChoice::ServerChoice(InstallPaths paths, std::string version, const std::string& wanted)
    : paths_(std::move(paths)), version_(std::move(version)), servers_(load_servers(paths_)) {
  if (!wanted.empty()) wanted_ = joinable(wanted);
  if (servers_.empty() || std::ranges::any_of(servers_, [&](const GameServer& each) { return can_join(each); })) return;
  fail(Fault::busy, "no server can be joined: {}",
       objection(*std::ranges::min_element(servers_, {}, &GameServer::status)));
}

bool ServerChoice::can_join(const GameServer& server) const {
  return server.admits_players() && server.accepts(version_);
}

const GameServer* ServerChoice::find(std::string_view id) const {
  const auto found = std::ranges::find(servers_, fold(id), [](const GameServer& server) { return fold(server.id); });
  return found == servers_.end() ? nullptr : &*found;
}

const GameServer& ServerChoice::joinable(std::string_view id) const {
  if (servers_.empty()) fail(Fault::not_found, "the game lists no servers; leave out --server");
  const GameServer* server = find(id);
  if (server == nullptr) fail(Fault::not_found, "there is no server '{}'; 'sprout servers' lists them", printable(id));
  if (!can_join(*server)) fail(Fault::busy, "{}", objection(*server));
  return *server;
}

std::string ServerChoice::objection(const GameServer& server) const {
  constexpr std::string_view kOthers = "try later, or pick another from 'sprout servers'";
  if (!server.admits_players()) {
    return fmt::format("the server '{}' is {}{}{}; {}", server.id,
                       server.status == ServerStatus::maintenance ? "down for " : "", server.status_name(),
                       server.message.empty() ? "" : fmt::format(" ({})", server.message), kOthers);
  }
  const std::optional<ReleaseRef> live = load_state(paths_).live;
  return fmt::format("the server '{}' accepts version {}, and this is {}; {}", server.id,
                     fmt::join(server.releases, " or "), version_,
                     live && server.accepts(live->version) ? "run 'sprout update' first" : kOthers);
}

GameServer ServerChoice::pick(Audience& audience) const {
  if (servers_.size() == 1) return servers_.front();
  audience.reached(PlayStep::server);
  const std::vector<SurveyedServer> surveyed = survey(servers_);
  const auto rank = [&](const SurveyedServer& each) {
    return std::tuple(!can_join(each.server), !each.ping, each.server.status, each.ping);
  };
  ServerQuestion question{surveyed, version_, std::ranges::min_element(surveyed, {}, rank)->server.id};
  while (true) {
    const std::string id = audience.pick_server(question);
    try {
      return joinable(id);
    } catch (const Error& error) {
      question.objection = error.what();
    }
  }
}

std::optional<GameServer> ServerChoice::choose(Audience& audience) const {
  if (servers_.empty()) return std::nullopt;
  return wanted_ ? *wanted_ : pick(audience);
}

}  // namespace sprout::launcher
