#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "core/config/config.hpp"

namespace sprout {

// What the rules say of one path. For each field, the last rule that matches and sets it wins.
struct Treatment {
  Priority priority = Priority::normal;
  std::vector<std::string> tags;  // sorted
  const Rule* stand_in_rule = nullptr;
  size_t stand_in_depth = 0;  // how many of the path's names that rule's pattern spelled out
  const Rule* group_rule = nullptr;
  std::vector<const Rule*> needs_rules;  // needs add up
  std::optional<bool> on_disk;           // unset: programs and libraries are, other files are not
  bool exclude = false;
  const Rule* exclude_rule = nullptr;  // the one that decided it

  std::span<const StandInRule> ladder() const {
    return stand_in_rule != nullptr ? std::span(stand_in_rule->stand_in.value()) : std::span<const StandInRule>();
  }
};

// The glob that a pattern stands for, however it was typed.
std::string glob_of(std::string_view pattern, bool takes_all_below = false);
// The spelling in which patterns and paths are compared.
std::string comparable(std::string_view path, Lookup lookup);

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
    std::string head;  // the names before the first wildcard
    std::string rest;  // the glob, less its head
    bool matched = false;
    bool matched_folder = false;  // but not what it holds
  };

  // The patterns of one head, by their literal: a part of `rest` that every match holds.
  struct Bucket {
    std::map<std::string, std::vector<size_t>, std::less<>> by_literal;
    std::set<size_t> literal_sizes;

    // The patterns whose literal occurs in `text`.
    std::vector<size_t> candidates(std::string_view text) const;
  };

  void add(const Rule& rule, std::string_view typed, Role role);
  std::vector<size_t> matching(std::string_view path) const;

  const Config& config_;
  std::vector<Pattern> patterns_;  // in the order of the rules
  // By head, so that a path meets only the patterns of the folders above it.
  std::unordered_map<std::string, Bucket> by_head_;
};

}  // namespace sprout
