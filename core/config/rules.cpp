#include "core/config/rules.hpp"

#include <algorithm>

#include "core/glob.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

constexpr std::string_view kWildcards = "*?";

// The glob that a pattern stands for, however it was typed.
std::string glob_of(std::string_view pattern, bool takes_all_below) {
  const std::string clean = canonical(pattern).value_or("");
  std::string glob;
  for (std::string_view rest = clean; !rest.empty();) {
    const std::string_view name = take_name(rest);
    if (name.starts_with("**") && name != "**") glob = join(glob, "**");  // as in data/**.png
    glob = join(glob, name);
  }
  const bool may_be_folder = pattern.ends_with('/') || name_of(glob).find_first_of(kWildcards) == std::string::npos;
  return may_be_folder || takes_all_below ? join(glob, "**") : glob;
}

bool may_match_below(std::string_view glob, std::string_view folder) {
  while (!folder.empty() && !glob.empty()) {
    const std::string_view part = take_name(glob);
    if (part == "**") return true;
    if (!glob_matches(part, take_name(folder))) return false;
  }
  return !glob.empty();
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
  if (rule.exclude) {
    treatment.exclude = *rule.exclude;
    treatment.exclude_rule = &rule;
  }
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
  // Other patterns stay narrow, so that "textures/*" gives no stand-in to textures/heights/a.png.
  const bool takes_all_below = role == Role::except || rule.exclude.has_value();
  const std::string glob = comparable(glob_of(typed, takes_all_below));
  const std::string_view head = parent_of(std::string_view(glob).substr(0, glob.find_first_of(kWildcards)));
  by_head_[std::string(head)].push_back(patterns_.size());
  const std::string rest = glob.substr(head.empty() ? 0 : head.size() + 1);
  patterns_.push_back({&rule, role, typed, std::string(head), rest, std::string(longest_literal(rest))});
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

Treatment Rules::apply(std::string_view path, const std::function<bool()>& is_folder) {
  Treatment treatment;
  if (patterns_.empty()) return treatment;
  const std::vector<size_t> found = matching(comparable(path));
  for (size_t i = 0; i < found.size(); ++i) {
    Pattern& pattern = patterns_[found[i]];
    if (!pattern.matched) {
      pattern.matched_folder = name_of(pattern.rest) != "**" && is_folder && is_folder();
      pattern.matched = !pattern.matched_folder;
    }
    // A rule's exceptions come after its matches, so the last of its patterns decides.
    const bool decides = i + 1 == found.size() || patterns_[found[i + 1]].rule != pattern.rule;
    if (decides && pattern.role == Role::match) overlay(*pattern.rule, treatment);
  }
  return treatment;
}

bool Rules::excludes_all_below(std::string_view folder, const Treatment& treatment) {
  const std::string path = comparable(folder);
  const auto may_take_back = [&](const Pattern& pattern) {
    const bool includes = pattern.role == Role::except
                              ? pattern.rule == treatment.exclude_rule
                              : pattern.rule > treatment.exclude_rule && pattern.rule->exclude == false;
    return includes && may_match_below(join(pattern.head, pattern.rest), path);
  };
  if (std::ranges::any_of(patterns_, may_take_back)) return false;
  for (Pattern& pattern : patterns_) pattern.matched = pattern.matched || is_within(pattern.head, path);
  return true;
}

std::vector<std::string> Rules::unmatched() const {
  std::vector<std::string> messages;
  for (const Pattern& pattern : patterns_) {
    if (pattern.matched) continue;
    if (pattern.matched_folder) {
      messages.push_back(
          fmt::format("{0}: the pattern '{1}' matches only folders; for the files in them write '{1}/**'",
                      pattern.rule->origin, pattern.typed));
      continue;
    }
    const bool top_only = pattern.typed.find('/') == std::string_view::npos && !pattern.typed.starts_with("**");
    messages.push_back(
        fmt::format("{}: the pattern '{}' matches nothing in the build{}", pattern.rule->origin, pattern.typed,
                    top_only ? fmt::format("; to look in every folder write '**/{}'", pattern.typed) : ""));
  }
  return messages;
}

}  // namespace sprout
