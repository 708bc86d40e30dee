#pragma once

#include "downloader/jobs/release_download.hpp"

// An install's real files: all of a plain install's, and the on_disk ones of a store install.
namespace sprout::downloader {

// Makes the real files those of the release. All new bytes are staged first, and the switch waits for a running game.
// `change` alters the state in the same step that commits to the switch. The caller holds Job::lock_changes.
void place_release(Job& job, ReleaseDownload& steps, const std::string& action,
                   const std::function<void(InstallState&)>& change);
// Before play: finishes a switch that was cut short, and places the release's files unless they are there.
void ready_real_files(Job& job, const ReleaseRef& ref);
// Finishes a switch that was cut short, with no use of the network. Takes Job::lock_changes if there is one.
// Returns whether there was, and the current release is now in place.
bool finish_switch(Job& job);
// Whether the record says that the real files are the release's, by the player's tags. Looks at none of them.
bool is_placed(const Install& install, const Hash& release);

// Hashes every real file of the current release, and mends what differs or is missing. Returns the mended paths.
// Takes Job::lock_changes.
std::vector<std::string> mend_real_files(Job& job);
// Removes the real files that Sprout placed, and the folders that become empty, with no use of the network. Returns
// what is left outside Sprout's own folder, relative to the root: the player's files, and game files that were edited.
// Throws Fault::busy while a game runs from them.
std::vector<std::string> remove_real_files(const InstallPaths& paths);

}  // namespace sprout::downloader
