#pragma once

#include "downloader/apply/site.hpp"

// The real files that engines which want a path have asked for. Each release has a folder of its own, so an update
// never changes a file under a running game, and each request has a record of its own there.
namespace sprout::downloader {

Site engine_site(const InstallPaths& paths, const Hash& layout, std::string_view request);
// Held while any of them change.
os::File lock_engine_files(const InstallPaths& paths);
// If the site is new, takes over what the same request placed for a release that no game is running: files that are
// still wanted move, which spares a copy, and the rest are removed. The caller holds the lock.
void inherit_engine_files(const InstallPaths& paths, const Site& site, const PlacedFiles& wanted);

enum class Sweep { dropped_releases, all_unused };
void sweep_engine_files(const InstallPaths& paths, Sweep how);
uint64_t engine_files_size(const InstallPaths& paths);

}  // namespace sprout::downloader
