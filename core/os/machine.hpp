#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "core/units.hpp"

// What the launcher asks of the player's machine.
namespace sprout::os {

// The system, its version and the processor, for people.
std::string system_name();
// As the system writes it. Empty if it is unknown.
std::string home_folder();
// What the player types next, up to the line's end. Empty at the end of input, or on `stop`.
std::optional<std::string> read_typed_line(const std::stop_token& stop);
// How long a TCP connection takes to open, which is one round trip; nothing is sent. Empty if none of the host's
// addresses opens one within `limit`. Looking the name up is neither counted nor limited.
std::optional<Clock::duration> time_to_connect(const std::string& host, uint16_t port, std::chrono::milliseconds limit);

}  // namespace sprout::os
