#pragma once

#include "launcher/audience.hpp"

namespace sprout::launcher {

// The commands' audience: notes and progress go to stderr, and questions are asked if there is a terminal.
Audience& terminal();

// Turns Ctrl-C into terminal()'s request to stop, for commands that heed it; a second one ends the program at once.
// Call it once, before any thread starts.
std::stop_source catch_interrupts();

// Whether a player would see a question and could answer it.
bool can_ask();
// The typed line, without the blanks around it. Empty at the end of input, or on Ctrl-C.
std::optional<std::string> ask(const std::string& question);
bool is_yes(const std::string& answer);

}  // namespace sprout::launcher
