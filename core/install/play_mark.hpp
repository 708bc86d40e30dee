#pragma once

#include "core/format/install.hpp"
#include "core/os/file.hpp"

// Which of an install's releases games are running: a lock file for each, so a mark ends with its process.
namespace sprout {

// Short, as it is part of the paths that engines get.
std::string short_name(const Hash& layout);

// Says, while the result is held, that a game runs this release. Empty if the install cannot be written.
std::optional<os::File> mark_playing(const InstallPaths& paths, const Hash& layout);
bool is_any_playing(const InstallPaths& paths);
// Empty if a game runs the release of this short name; otherwise none starts to while the result is held.
std::optional<os::File> exclude_play(const InstallPaths& paths, const std::string& name);

}  // namespace sprout
