#pragma once

#include "core/format/servers.hpp"

namespace sprout {

// Reads a studio's TOML list of [[server]] tables. Errors give file, line and cause.
std::vector<GameServer> load_server_list(const std::string& file);

}  // namespace sprout
