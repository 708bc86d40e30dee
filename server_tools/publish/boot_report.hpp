#pragma once

#include "core/format/release.hpp"
#include "server_tools/publish/boot_set.hpp"

namespace sprout::ops {

struct BootFile {
  std::string path;
  uint64_t wire_size = 0;
};

struct BootGroup {
  Reason reason = Reason::priority;
  uint64_t wire_size = 0;
  std::vector<BootFile> files;  // largest first
};

// What is in the boot set, and why.
struct BootReport {
  uint64_t kept = 0;      // for Sprout's own programs, and the branding
  uint64_t budget = 0;    // what boot_budget leaves after that
  uint64_t overhead = 0;  // documents, pages and dictionaries
  std::vector<BootGroup> groups;
};

std::vector<BootGroup> group_by_reason(const Build& build, std::span<const BootPiece> boot);
// For a boot set that passes the budget: by how much, a budget that would do, and the largest files.
std::string describe_excess(const BootReport& report, const Layout& layout, uint64_t boot_budget);

}  // namespace sprout::ops
