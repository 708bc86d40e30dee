#pragma once

#include <string>
#include <vector>

#include "core/format/install.hpp"

// The starter is the head of an installer file, and stays in the install as .sprout/sprout. It is never updated, so it
// knows nothing but how to find the programs and run them. Each of these returns the exit code.
namespace sprout::starter {

using Words = std::vector<std::string>;

// Unpacks the programs for a while, and lets them install.
int open_installer(const std::string& file, const Words& arguments);
// Runs the install's programs, after moving to newer ones if sproutd has fetched any that work.
int open_install(const InstallPaths& paths, const Words& arguments);

}  // namespace sprout::starter
