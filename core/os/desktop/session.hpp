#pragma once

#include <string>

#include "core/os/process.hpp"

// What an installer asks of the player's desktop session.
namespace sprout::os {

// Where this user's games go unless they choose otherwise.
std::string games_folder();
// A folder of this user's own, from which programs may run, for files that are needed only for a while. It may not
// exist yet.
std::string scratch_folder();
bool has_display();
// Gives a program that was started without one the terminal that it was started from, or else a new one.
void use_terminal();
// On stderr, or in a dialog if nobody would see that.
void show_error(const std::string& title, const std::string& message);
// Makes this process outlive Ctrl-C, which reaches its children by itself, and calls `handler` on a thread of its own
// for a request to end that only this process got. Call it before any other thread starts.
void on_end_request(std::function<void()> handler);

}  // namespace sprout::os
