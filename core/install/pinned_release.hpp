#pragma once

#include "core/format/install.hpp"
#include "core/os/file.hpp"

namespace sprout {

// An installed release's documents. While the object lives, sproutd removes none of its chunks.
class PinnedRelease {
 public:
  // Throws Fault::not_found if the install does not have it.
  PinnedRelease(const InstallPaths& paths, const Hash& layout);

  const ReleaseRef& ref() const { return ref_; }
  const Release& release() const { return release_; }
  const Layout& layout() const { return layout_; }

 private:
  os::File lock_;
  Layout layout_;
  Release release_;
  ReleaseRef ref_;
};

// Whether a game, a mount or a job has pinned any release.
bool any_release_pinned(const InstallPaths& paths);

// Tags as a player typed them. Throws, listing the release's own, for one that it lacks.
std::set<std::string> known_tags(const Release& release, const std::vector<std::string>& typed);

// Throws Fault::not_found, with the remedy, if nothing is installed.
const InstalledRelease& current_release(const InstallPaths& paths, const InstallState& state);

}  // namespace sprout
