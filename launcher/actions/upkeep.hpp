#pragma once

#include "core/format/choices.hpp"
#include "launcher/session.hpp"

// The actions on what is installed. Those that return Json give the result of their job (downloader/jobs/jobs.hpp).
namespace sprout::launcher {

// With no use of the network.
Json status(const InstallPaths& paths, Audience& audience);
// Changes them as change_choices() does, and brings the install into line with them.
Choices change_settings(const InstallPaths& paths, const ChoicesEdit& edit, Audience& audience);
Json repair(const InstallPaths& paths, Audience& audience);
Json clean(const InstallPaths& paths, Audience& audience);
// Returns the player's own files, which stay.
std::vector<std::string> uninstall(const InstallPaths& paths, Audience& audience);

}  // namespace sprout::launcher
