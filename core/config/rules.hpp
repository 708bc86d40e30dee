#pragma once

#include "core/config/config.hpp"

namespace sprout {

// What the rules say of one path. For each field, the last rule that matches and sets it wins.
struct Treatment {
  Priority priority = Priority::normal;
  std::vector<std::string> tags;  // sorted
  StandInRule stand_in;
  std::string stand_in_origin;  // of the rule that chose it
  std::optional<bool> on_disk;  // unset: programs and libraries are, other files are not
  bool exclude = false;
};

class Rules {
 public:
  explicit Rules(const Config& config);

  Treatment apply(std::string_view path);
  // A message, with file and line, for each pattern that no path given to apply() matched.
  std::vector<std::string> unmatched() const;

 private:
  const Config& config_;
};

}  // namespace sprout
