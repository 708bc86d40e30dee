#pragma once

#include "core/format/release.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// A release that the repo holds, with one of its layouts.
struct StoredRelease {
  ReleaseRef ref;
  Release release;
  Layout layout;
};

// Both documents are checked against their hashes.
StoredRelease load_release(const Repo& repo, const ReleaseRef& ref);
// The version with its newest layout. Fails, listing the versions that exist, if it is not one.
StoredRelease load_release(const Repo& repo, const std::string& version);

// The `count` newest releases, then any other that a channel names or that is `version`; newest first, and each once.
// One that is damaged is left out, and passed to `skipped` with the cause.
std::vector<StoredRelease> recent_releases(const Repo& repo, size_t count, const std::string& version,
                                           const std::function<void(const std::string&, const Error&)>& skipped);

}  // namespace sprout::ops
