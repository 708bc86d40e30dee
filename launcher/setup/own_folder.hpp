#pragma once

#include <functional>

#include "core/format/install.hpp"

namespace sprout::launcher::setup {

// Makes Sprout's own folder in an install, and runs `install`. If that fails before sproutd has saved a state, the
// folders that were made for it are removed again.
void with_own_folder(const InstallPaths& paths, const std::function<void()>& install);

// With the menu entry and the programs, even the calling one. If it is interrupted it can be run again.
void remove_own_folder(const InstallPaths& paths);

}  // namespace sprout::launcher::setup
