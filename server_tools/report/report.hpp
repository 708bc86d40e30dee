#pragma once

#include "core/format/json.hpp"
#include "server_tools/repo/releases.hpp"

namespace sprout::ops {

struct Report {
  Json update;      // as `diff --json` prints it, or null
  Json simulation;  // as `simulate --json` prints it, or null
  int players = 0;  // for whom the CDN's traffic is worked out at first
};

// One HTML page that needs no other file and no network, with the release's boot set added.
std::string render_report(const Repo& repo, const StoredRelease& release, Report report);

}  // namespace sprout::ops
