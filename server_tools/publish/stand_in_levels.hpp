#pragma once

#include "server_tools/publish/history.hpp"

namespace sprout::ops {

// Gives each file the stand-ins that its rule asks for: those that the same bytes had in a recent release, or else
// new ones. Returns how many files it had to run a rule on.
size_t add_stand_ins(Build& build, const Config& config, History& history, ChunkTable& table, Notices& notices);

}  // namespace sprout::ops
