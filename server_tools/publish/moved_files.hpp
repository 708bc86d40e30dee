#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/path.hpp"

namespace sprout::ops {

// Finds where a traced file went: to the one file that has its name and size.
class MovedFiles {
 public:
  void add(const std::string& path, uint64_t size) {
    const auto [found, is_new] = paths_.try_emplace({std::string(name_of(path)), size}, path);
    if (!is_new) found->second.reset();
  }

  std::optional<std::string> find(std::string_view old_path, uint64_t size) const {
    const auto found = paths_.find({std::string(name_of(old_path)), size});
    return found != paths_.end() ? found->second : std::nullopt;
  }

 private:
  std::map<std::pair<std::string, uint64_t>, std::optional<std::string>> paths_;  // empty if not unique
};

}  // namespace sprout::ops
