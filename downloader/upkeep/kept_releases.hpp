#pragma once

#include "downloader/install.hpp"

namespace sprout::downloader {

struct KeptRelease {
  std::shared_ptr<OpenRelease> release;
  bool only_for_rollback = false;  // it is the previous release, and nothing reads it
};

struct KeptReleases {
  std::vector<KeptRelease> releases;
  bool any_dropped = false;
};

// Removes the documents of each release that the state does not name and that no game or job has pinned, and returns
// the rest. The caller holds Install::releases_mutex.
KeptReleases drop_unused_releases(Install& install);

}  // namespace sprout::downloader
