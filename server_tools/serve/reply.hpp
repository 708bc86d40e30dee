#pragma once

#include "core/os/file.hpp"

namespace sprout::ops {

// The file that a request's decoded path names. Empty for all but regular files inside the absolute folder `root`,
// and for any name that starts with a dot.
std::optional<os::File> open_served_file(const std::string& root, std::string_view request_path);

// The part of a file that "Range: bytes=first-last" selects, with -1 for a number left out. Empty if there is none.
std::optional<Range> select_range(int64_t first, int64_t last, uint64_t file_size);

}  // namespace sprout::ops
