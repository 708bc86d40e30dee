#include "core/config/rules.hpp"

#include <algorithm>

#include "core/glob.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

constexpr std::string_view kWildcards = "*?";

// The glob that a pattern stands for, however it was typed.
std::string glob_of(std::string_view pattern) {
  const std::string clean = canonical(pattern).value_or("");
  std::string glob;
  for (std::string_view rest = clean; !rest.empty();) {
    const std::string_view name = take_name(rest);
    if (name.starts_with("**") && name != "**") glob = join(glob, "**");  // as in data/**.png
    glob = join(glob, name);
  }
  const bool may_be_folder = pattern.ends_with('/') || name_of(glob).find_first_of(kWildcards) == std::string::npos;
  return may_be_folder ? join(glob, "**") : glob;
}

std::string_view longest_literal(std::string_view glob) {
  std::string_view longest;
  while (!glob.empty()) {
    const std::string_view run = glob.substr(0, glob.find_first_of("*?/"));
    if (run.size() > longest.size()) longest = run;
    glob.remove_prefix(std::min(glob.size(), run.size() + 1));
  }
  return longest;
}

void overlay(const Rule& rule, Treatment& treatment) {
  if (rule.priority) treatment.priority = *rule.priority;
  if (rule.tags) treatment.tags = *rule.tags;
  if (rule.on_disk) treatment.on_disk = rule.on_disk;
  if (rule.exclude) treatment.exclude = *rule.exclude;
  if (rule.stand_in) {
    treatment.stand_in = *rule.stand_in;
    treatment.stand_in_origin = rule.origin;
  }
}

}  // namespace

Rules::Rules(const Config& config) : config_(config) {
  for (const Rule& rule : config.rules) {
    for (const std::string& typed : rule.match) add(rule, typed, Role::match);
    for (const std::string& typed : rule.except) add(rule, typed, Role::except);
  }
}

void Rules::add(const Rule& rule, std::string_view typed, Role role) {
  const std::string glob = comparable(glob_of(typed));
  const std::string_view head = parent_of(std::string_view(glob).substr(0, glob.find_first_of(kWildcards)));
  by_head_[std::string(head)].push_back(patterns_.size());
  const std::string rest = glob.substr(head.empty() ? 0 : head.size() + 1);
  patterns_.push_back({&rule, role, typed, rest, std::string(longest_literal(rest))});
}

std::string Rules::comparable(std::string_view path) const {
  return config_.lookup == Lookup::windows ? fold(path) : compose(path);
}

std::vector<size_t> Rules::matching(std::string_view path) const {
  std::vector<size_t> found;
  std::string head;
  for (std::string_view rest = path;;) {
    if (const auto candidates = by_head_.find(head); candidates != by_head_.end()) {
      for (const size_t index : candidates->second) {
        const Pattern& pattern = patterns_[index];
        if (rest.find(pattern.literal) != std::string_view::npos && glob_matches(pattern.rest, rest)) {
          found.push_back(index);
        }
      }
    }
    if (rest.empty()) break;
    head.append(head.empty() ? "" : "/").append(take_name(rest));
  }
  std::ranges::sort(found);
  return found;
}

Treatment Rules::apply(std::string_view path) {
  Treatment treatment;
  if (patterns_.empty()) return treatment;
  const std::vector<size_t> found = matching(comparable(path));
  for (size_t i = 0; i < found.size(); ++i) {
    Pattern& pattern = patterns_[found[i]];
    pattern.matched = true;
    // A rule's exceptions come after its matches, so the last of its patterns decides.
    const bool decides = i + 1 == found.size() || patterns_[found[i + 1]].rule != pattern.rule;
    if (decides && pattern.role == Role::match) overlay(*pattern.rule, treatment);
  }
  return treatment;
}

std::vector<std::string> Rules::unmatched() const {
  std::vector<std::string> messages;
  for (const Pattern& pattern : patterns_) {
    if (pattern.matched) continue;
    const bool top_only = pattern.typed.find('/') == std::string_view::npos && !pattern.typed.starts_with("**");
    messages.push_back(
        fmt::format("{}: the pattern '{}' matches nothing in the build{}", pattern.rule->origin, pattern.typed,
                    top_only ? fmt::format("; to look in every folder write '**/{}'", pattern.typed) : ""));
  }
  return messages;
}

}  // namespace sprout
