#pragma once

#include "core/format/install.hpp"

// The copy of a private game's login program that an installer carries, for use until the release's own is here.
namespace sprout::launcher {

// From now on a login by this program comes before any download. `command` is the release's.
void place_carried_login(const InstallPaths& paths, std::vector<std::string> command, ByteView program);
// The release's own takes over, as updates keep only that one current.
void drop_carried_login(const InstallPaths& paths);

}  // namespace sprout::launcher
