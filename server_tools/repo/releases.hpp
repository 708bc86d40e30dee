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

// A layout's object, whose name says whose it is.
struct ListedLayout {
  StoredObject object;
  std::string version;
  Hash hash;
};

// Of one version, or of all; sorted by name. Other names below layouts/ are not Sprout's, and are left out.
std::vector<ListedLayout> list_layouts(const Repo& repo, const std::string& version = "");
// Those that have a layout, sorted.
std::vector<std::string> list_versions(const Repo& repo);
// Empty if gc has removed it since it was listed. Fails if it, or its release, is damaged.
std::optional<StoredRelease> load_listed(const Repo& repo, const ListedLayout& listed);

// Both documents are checked against their hashes.
StoredRelease load_release(const Repo& repo, const ReleaseRef& ref);
// The version with its newest layout. Fails, listing the versions that exist, if it is not one.
StoredRelease load_release(const Repo& repo, const std::string& version);

// The `count` newest releases, then any other that a channel names or that is `version`; newest first, and each once.
// One that is damaged is left out, and passed to `skipped` with the cause.
std::vector<StoredRelease> recent_releases(const Repo& repo, size_t count, const std::string& version,
                                           const std::function<void(const std::string&, const Error&)>& skipped);

}  // namespace sprout::ops
