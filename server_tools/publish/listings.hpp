#pragma once

#include "core/os/file.hpp"

namespace sprout::ops {

struct Listed {
  std::string name;
  std::optional<os::FileInfo> info;  // empty after a failure, which does not matter if the entry is excluded
};
using Listing = std::vector<Listed>;  // ascends by name

// Lists the folders and examines their entries, on all cores.
std::vector<Listing> list_folders(std::span<const std::string> folders);

}  // namespace sprout::ops
