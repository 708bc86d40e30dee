#include "core/os/path_syntax.hpp"

namespace sprout::os {

size_t last_separator(std::string_view path) { return path.rfind('/'); }
size_t root_size(std::string_view path) { return path.starts_with('/') ? 1 : 0; }
std::string path_for_library(const std::string& path) { return path; }

}  // namespace sprout::os
