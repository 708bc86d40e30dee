#pragma once

#include <string>

namespace sprout::vfs {

// Why this user cannot mount on this machine, with the remedy; empty if nothing is known against it.
std::string mount_problem();

}  // namespace sprout::vfs
