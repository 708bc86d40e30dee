#pragma once

#include "downloader/install.hpp"

namespace sprout::downloader {

enum class Reclaim {
  cheaply,   // after a release was dropped: segments that are largely dead
  fully,     // every dead chunk, and those that only the previous release has
  to_quota,  // over the quota: as `fully`, and then on-demand files, least recently used first
};

// Frees disk space in the store, needing at most one segment's worth to do it. What a running game or the boot set
// needs is never touched, except that a quota evicts on-demand files.
void reclaim(Install& install, Reclaim how, const std::stop_token& stop);

// Removes every level of the picked files, but for the boot set's chunks. Returns the bytes freed.
uint64_t evict(Install& install, const OpenRelease& release, const std::function<bool(const Entry&)>& pick,
               const std::stop_token& stop);

enum class StorePart { all, segments };
uint64_t store_size(const Install& install, StorePart part = StorePart::all);
bool fits_quota(const Install& install, uint64_t more);

}  // namespace sprout::downloader
