#pragma once

#include "core/format/install.hpp"

// Whether the programs in a folder start. Nothing of them is shown, and one that hangs has failed.
namespace sprout::launcher::setup {

inline constexpr const char* kLauncher = "sprout";
inline constexpr const char* kWindow = "sprout-window";

// Its own sproutd must open the install's store and answer.
bool launcher_works(const std::string& folder, const InstallPaths& paths);
bool window_works(const std::string& folder);

}  // namespace sprout::launcher::setup
