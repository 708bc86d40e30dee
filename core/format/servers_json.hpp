#pragma once

#include "core/format/json.hpp"
#include "core/format/servers.hpp"

namespace sprout {

void to_json(Json& json, const GameServer& server);
// The text comes out safe to print, and a status from a newer Sprout counts as closed.
void from_json(const Json& json, GameServer& server);

}  // namespace sprout
