#include "launcher/play/server_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "core/cli/command_line.hpp"
#include "core/format/chain_files.hpp"
#include "core/os/machine.hpp"
#include "core/os/process.hpp"
#include "core/printable.hpp"
#include "launcher/play/server_survey.hpp"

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

GameServer ServerChoice::ask(const GameServer& suggested, const std::stop_token& stop) const {
  while (true) {
    std::fputs(fmt::format("Server [{}]: ", suggested.id).c_str(), stderr);
    const std::optional<std::string> line = os::read_typed_line(stop);
    if (!line) fail(Fault::cancelled, "the choice of a server was cancelled");
    const std::string id = boost::trim_copy(*line);
    try {
      return id.empty() ? suggested : joinable(id);
    } catch (const Error& error) {
      cli::tell(error.what());
    }
  }
}

GameServer ServerChoice::pick(const std::stop_token& stop) const {
  if (servers_.size() == 1) return servers_.front();
  const std::vector<SurveyedServer> surveyed = survey(servers_);
  const auto rank = [&](const SurveyedServer& each) {
    return std::tuple(!can_join(each.server), !each.ping, each.server.status, each.ping);
  };
  const GameServer& best = std::ranges::min_element(surveyed, {}, rank)->server;
  if (!os::stdin_is_terminal() || !os::stderr_is_terminal()) return best;
  cli::tell(show_servers(surveyed, version_));
  return ask(best, stop);
}

std::optional<GameServer> ServerChoice::choose(const std::stop_token& stop) const {
  if (servers_.empty()) return std::nullopt;
  return wanted_ ? *wanted_ : pick(stop);
}

}  // namespace sprout::launcher
