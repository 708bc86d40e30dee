#pragma once

#include "server_tools/init/survey.hpp"

namespace sprout::ops {

// The text of a commented sprout.toml.
std::string propose_config(const Survey& survey);

}  // namespace sprout::ops
