#include "core/path.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/os/path_syntax.hpp"

namespace sprout {

std::string join(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path += folder;
  if (!path.empty() && !name.empty() && path.back() != '/') path += '/';
  return path.append(name);
}

std::string_view parent_of(std::string_view path) {
  const size_t slash = os::last_separator(path);
  const size_t root = os::root_size(path);
  if (slash == std::string_view::npos || path.size() == root) return {};
  return path.substr(0, std::max(slash, root));
}

std::string_view name_of(std::string_view path) { return path.substr(os::last_separator(path) + 1); }

std::string_view take_name(std::string_view& rest) {
  const std::string_view name = rest.substr(0, rest.find('/'));
  rest.remove_prefix(std::min(rest.size(), name.size() + 1));
  return name;
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (folder.empty() || folder.back() == '/' || path.size() == folder.size() || path[folder.size()] == '/');
}

bool is_canonical(std::string_view path) {
  if (path.size() > kMaxPathSize || path.ends_with('/') || path.find('\0') != std::string_view::npos) return false;
  while (!path.empty()) {
    const std::string_view name = take_name(path);
    if (name.empty() || name == "." || name == "..") return false;
  }
  return true;
}

std::optional<std::string> canonical(std::string_view path) {
  std::string result;
  while (!path.empty()) {
    const std::string_view name = take_name(path);
    if (name == "..") {
      if (result.empty()) return std::nullopt;
      result.resize(parent_of(result).size());
    } else if (!name.empty() && name != ".") {
      result.append(result.empty() ? "" : "/").append(name);
    }
  }
  return result;
}

}  // namespace sprout
