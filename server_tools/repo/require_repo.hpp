#pragma once

#include "core/format/release.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// Fails for a place that nothing was ever published to, such as a mistyped folder.
inline void require_repo(const Repo& repo) {
  if (repo.size_of(kRepoIdObject) || !repo.list("channels").empty()) return;
  fail(Fault::not_found, "{} is not a repo; give the one that 'publish --repo' wrote", repo.address());
}

}  // namespace sprout::ops
