#pragma once

#include "downloader/jobs/release_download.hpp"

namespace sprout::downloader {

enum class Switch { update, rollback };

// Gets the release to this depth, and then makes it the current one in one step. `sequence` is the channel's number at
// which it was live. A running game keeps its own release.
void switch_release(Job& job, const ReleaseRef& ref, uint64_t sequence, Depth depth, Switch why);

// Counts what is here of the current release, notes whether that is all, and returns it.
Install::Completion recount(Install& install);

}  // namespace sprout::downloader
