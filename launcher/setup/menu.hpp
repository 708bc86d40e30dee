#pragma once

#include "core/format/branding.hpp"
#include "core/format/install.hpp"

// An install's place in the player's menu.
namespace sprout::launcher::setup {

// The game's name as a name that every file system takes.
std::string file_name_for(const std::string& game);
void add_to_menu(const InstallPaths& paths, const Branding& branding, uint64_t size);
// Does nothing for an install that is not there.
void remove_from_menu(const InstallPaths& paths);

}  // namespace sprout::launcher::setup
