#pragma once

#include "server_tools/publish/build.hpp"

namespace sprout::ops {

// Which entries are large files that a boot set with no traces would hardly reach, as far smaller ones fill it first.
// Needs no file to have been read.
std::vector<bool> find_bulk_files(const Build& build, const Config& config);

}  // namespace sprout::ops
