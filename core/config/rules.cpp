#include "core/config/rules.hpp"

#include <algorithm>

#include "core/glob.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

constexpr std::string_view kWildcards = "*?";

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

void overlay(const Rule& rule, std::string_view head, Treatment& treatment) {
  if (rule.priority) treatment.priority = *rule.priority;
  if (rule.tags) treatment.tags = *rule.tags;
  if (rule.on_disk) treatment.on_disk = rule.on_disk;
  if (rule.exclude) {
    treatment.exclude = *rule.exclude;
    treatment.exclude_rule = &rule;
  }
  if (rule.stand_in) {
    treatment.stand_in_rule = &rule;
    treatment.stand_in_depth = head.empty() ? 0 : static_cast<size_t>(std::ranges::count(head, '/')) + 1;
  }
  if (rule.group) treatment.group_rule = &rule;
  if (!rule.needs.empty()) treatment.needs_rules.push_back(&rule);
}

}  // namespace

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

std::string comparable(std::string_view path, Lookup lookup) {
  return lookup == Lookup::windows ? fold(path) : compose(path);
}

Rules::Rules(const Config& config) : config_(config) {
  for (const Rule& rule : config.rules) {
    for (const std::string& typed : rule.match) add(rule, typed, Role::match);
    for (const std::string& typed : rule.except) add(rule, typed, Role::except);
  }
}

void Rules::add(const Rule& rule, std::string_view typed, Role role) {
  // Other patterns stay narrow, so that "textures/*" gives no stand-in to textures/heights/a.png.
  const bool takes_all_below = role == Role::except || rule.exclude.has_value();
  const std::string glob = comparable(glob_of(typed, takes_all_below), config_.lookup);
  const std::string_view head = parent_of(std::string_view(glob).substr(0, glob.find_first_of(kWildcards)));
  const std::string rest = glob.substr(head.empty() ? 0 : head.size() + 1);
  const std::string literal(longest_literal(rest));
  Bucket& bucket = by_head_[std::string(head)];
  bucket.by_literal[literal].push_back(patterns_.size());
  bucket.literal_sizes.insert(literal.size());
  patterns_.push_back({&rule, role, typed, std::string(head), rest});
}

// A table may put 100,000 patterns under one head. Then it is quicker to look each part of the text up.
std::vector<size_t> Rules::Bucket::candidates(std::string_view text) const {
  std::vector<size_t> found;
  const auto take = [&](const std::vector<size_t>& more) { found.insert(found.end(), more.begin(), more.end()); };
  if (by_literal.size() <= literal_sizes.size() * text.size()) {
    for (const auto& [literal, patterns] : by_literal) {
      if (text.find(literal) != std::string_view::npos) take(patterns);
    }
    return found;
  }
  for (const size_t size : literal_sizes) {
    for (size_t at = 0; at + size <= text.size(); ++at) {
      const auto same = by_literal.find(text.substr(at, size));
      if (same != by_literal.end() && text.find(same->first) == at) take(same->second);
    }
  }
  return found;
}

std::vector<size_t> Rules::matching(std::string_view path) const {
  std::vector<size_t> found;
  std::string head;
  for (std::string_view rest = path;;) {
    if (const auto bucket = by_head_.find(head); bucket != by_head_.end()) {
      for (const size_t index : bucket->second.candidates(rest)) {
        if (glob_matches(patterns_[index].rest, rest)) found.push_back(index);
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
  const std::vector<size_t> found = matching(comparable(path, config_.lookup));
  for (size_t i = 0; i < found.size(); ++i) {
    Pattern& pattern = patterns_[found[i]];
    if (!pattern.matched) {
      pattern.matched_folder = name_of(pattern.rest) != "**" && is_folder && is_folder();
      pattern.matched = !pattern.matched_folder;
    }
    // A rule's exceptions come after its matches, so the last of its patterns decides.
    const bool decides = i + 1 == found.size() || patterns_[found[i + 1]].rule != pattern.rule;
    if (decides && pattern.role == Role::match) overlay(*pattern.rule, pattern.head, treatment);
  }
  return treatment;
}

bool Rules::excludes_all_below(std::string_view folder, const Treatment& treatment) {
  const std::string path = comparable(folder, config_.lookup);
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
