#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// How this system's users write paths.
namespace sprout::os {

// The position of the last separator, or npos.
size_t last_separator(std::string_view path);
// The length of the leading "/", "C:\" or "\\server\share\"; 0 for a relative path.
size_t root_size(std::string_view path);
// A path in the form to hand to a library that opens the file itself, so that it may be of any length.
std::string path_for_library(const std::string& path);

}  // namespace sprout::os
