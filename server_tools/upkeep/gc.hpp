#pragma once

#include <chrono>

#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

struct GcOptions {
  // A release stays for this long after it was last named by a channel, or published.
  std::chrono::milliseconds keep = std::chrono::days(90);
  bool dry_run = false;
};

struct Collected {
  std::vector<StoredObject> removed;          // or, in a dry run, to be
  std::vector<std::string> removed_versions;  // of which no layout is left
  std::vector<std::string> kept_versions;
  uint64_t kept_bytes = 0;
};

// Removes layouts that nobody needs, packs that no other layout uses, and leftovers. It may run beside any command, and
// be killed at any time. It removes nothing if a channel or a release that it keeps cannot be read.
Collected collect_garbage(Repo& repo, const GcOptions& options);

}  // namespace sprout::ops
