#pragma once

#include "core/format/launch.hpp"
#include "core/os/process.hpp"
#include "launcher/audience.hpp"

namespace sprout::launcher {

// This platform's way to start the game. Throws if there is none.
const Launch& launch_here(const Launches& launches, std::string_view game);

// The launch command for a game whose files are in `root`.
os::Command game_command(const Launch& launch, const std::string& root, const std::vector<std::string>& arguments);

// Another command of the release, to run in the game's folder and environment.
os::Command command_beside(os::Command game, const std::vector<std::string>& command);

// Runs the game to its end, asking it to end on a request to stop, and tells the player if that end was not a clean
// one.
os::Ending run_game(const os::Command& command, Audience& audience);

}  // namespace sprout::launcher
