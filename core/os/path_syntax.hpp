#pragma once

#include <cstddef>
#include <string_view>

// How this system's users write paths.
namespace sprout::os {

// The position of the last separator, or npos.
size_t last_separator(std::string_view path);
// The length of the leading "/", "C:\" or "\\server\share\"; 0 for a relative path.
size_t root_size(std::string_view path);

}  // namespace sprout::os
