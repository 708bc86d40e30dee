#include "core/os/path_syntax.hpp"

#include "core/os/system_windows.hpp"

namespace sprout::os {
namespace {

constexpr std::string_view kSeparators = "/\\";

}  // namespace

size_t last_separator(std::string_view path) { return path.find_last_of(kSeparators); }

size_t root_size(std::string_view path) {
  const size_t first = path.find_first_of(kSeparators);
  if (first == 2 && path[1] == ':') return 3;
  if (first != 0) return 0;
  if (path.find_first_of(kSeparators, 1) != 1) return 1;
  const size_t server_end = path.find_first_of(kSeparators, 2);
  if (server_end == std::string_view::npos) return path.size();
  const size_t share_end = path.find_first_of(kSeparators, server_end + 1);
  return share_end == std::string_view::npos ? path.size() : share_end + 1;
}

std::string path_for_library(const std::string& path) { return narrow(native_path(path)); }

}  // namespace sprout::os
