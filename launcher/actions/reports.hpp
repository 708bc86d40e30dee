#pragma once

#include "core/os/process.hpp"
#include "launcher/session.hpp"

// The launcher's part in health reports (docs/hosting.md). Neither throws.
namespace sprout::launcher {

// Asks, if the channel wants reports and the player has never answered. Returns whether they are to be sent.
bool agrees_to_reports(const InstallPaths& paths, Audience& audience);
// After the game has ended.
void report_play(Session& session, const Hash& layout, const os::Ending& ending);

}  // namespace sprout::launcher
