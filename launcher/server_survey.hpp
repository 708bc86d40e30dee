#pragma once

#include <optional>

#include "core/format/servers.hpp"
#include "core/units.hpp"

namespace sprout::launcher {

struct SurveyedServer {
  GameServer server;
  std::optional<Clock::duration> ping;  // empty if it did not answer
};

// Pings them all at once, and returns within a few seconds whatever they or the name server do.
std::vector<SurveyedServer> survey(const std::vector<GameServer>& servers);

// A table for the player of release `version`.
std::string show_servers(const std::vector<SurveyedServer>& servers, std::string_view version);

}  // namespace sprout::launcher
