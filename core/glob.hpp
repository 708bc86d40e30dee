#pragma once

#include <string_view>

namespace sprout {

// Matches a whole path. `*` is any run within a name, `?` one character, and a name of `**` any number of names.
// Every other character, brackets too, stands for itself, as game files hold them.
bool glob_matches(std::string_view pattern, std::string_view path);

}  // namespace sprout
