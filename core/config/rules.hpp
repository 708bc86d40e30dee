#pragma once

#include <unordered_map>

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

// Refers to the Config that it was made from. For one thread at a time.
class Rules {
 public:
  explicit Rules(const Config& config);

  Treatment apply(std::string_view path);
  // A message, with file and line, for each pattern that no path given to apply() matched.
  std::vector<std::string> unmatched() const;

 private:
  enum class Role { match, except };

  struct Pattern {
    const Rule* rule = nullptr;
    Role role = Role::match;
    std::string_view typed;
    std::string rest;     // the glob, less its head
    std::string literal;  // a part of `rest` that every match holds, which rules most paths out quickly
    bool matched = false;
  };

  void add(const Rule& rule, std::string_view typed, Role role);
  std::string comparable(std::string_view path) const;
  std::vector<size_t> matching(std::string_view path) const;

  const Config& config_;
  std::vector<Pattern> patterns_;  // in the order of the rules
  // By the names before the first wildcard, so that a path meets only the patterns of the folders above it.
  std::unordered_map<std::string, std::vector<size_t>> by_head_;
};

}  // namespace sprout
