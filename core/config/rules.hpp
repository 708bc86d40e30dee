#pragma once

#include <functional>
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
  const Rule* exclude_rule = nullptr;  // the one that decided it
};

// Refers to the Config that it was made from. For one thread at a time.
class Rules {
 public:
  explicit Rules(const Config& config);

  // `is_folder` is called only where it matters to unmatched(); without it the path is a file's.
  Treatment apply(std::string_view path, const std::function<bool()>& is_folder = {});
  // Whether no rule can take back anything below an excluded folder. If so, patterns that name paths in it are not
  // reported, as the caller need not look there.
  bool excludes_all_below(std::string_view folder, const Treatment& treatment);
  // A message, with file and line, for each pattern that matched no path given to apply(), or that covered no file.
  std::vector<std::string> unmatched() const;

 private:
  enum class Role { match, except };

  struct Pattern {
    const Rule* rule = nullptr;
    Role role = Role::match;
    std::string_view typed;
    std::string head;     // the names before the first wildcard
    std::string rest;     // the glob, less its head
    std::string literal;  // a part of `rest` that every match holds, which rules most paths out quickly
    bool matched = false;
    bool matched_folder = false;  // but not what it holds
  };

  void add(const Rule& rule, std::string_view typed, Role role);
  std::string comparable(std::string_view path) const;
  std::vector<size_t> matching(std::string_view path) const;

  const Config& config_;
  std::vector<Pattern> patterns_;  // in the order of the rules
  // By head, so that a path meets only the patterns of the folders above it.
  std::unordered_map<std::string, std::vector<size_t>> by_head_;
};

}  // namespace sprout
