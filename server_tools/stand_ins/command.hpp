#pragma once

#include "core/config/config.hpp"

namespace sprout::ops {

// Runs the studio's command, with no shell, on the build's file `path`, which lies at `source`.
Bytes command_stand_in(const StandInRule& rule, const std::string& folder, std::string_view path,
                       const std::string& source);
// Changes with the command's words, and with the bytes of each file that one of them names, such as a script.
Bytes command_identity(const StandInRule& rule, const std::string& folder);

}  // namespace sprout::ops
