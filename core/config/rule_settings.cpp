#include "core/config/rule_settings.hpp"

#include <fmt/format.h>

#include <set>

#include "core/config/fields.hpp"
#include "core/config/stand_in_settings.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

std::vector<std::string> read_patterns(const Setting& setting) {
  std::vector<std::string> patterns;
  for (const Setting& item : setting.items()) {
    patterns.push_back(item.path());
    if (!canonical(patterns.back())) item.refuse("the pattern '{}' leads out of the build", patterns.back());
    if (patterns.back().size() > kMaxPathSize) item.refuse("a pattern may hold at most {} bytes", kMaxPathSize);
  }
  return patterns;
}

Priority read_priority(const Setting& setting) {
  Setting::Names names;
  for (int i = 0; i <= static_cast<int>(Priority::on_demand); ++i) names.push_back(to_string(static_cast<Priority>(i)));
  return static_cast<Priority>(setting.choice(names));
}

std::vector<std::string> read_needs(const Setting& setting) {
  for (const Setting& item : setting.items()) check_fields(item);
  return read_patterns(setting);
}

std::string read_group(const Setting& setting) {
  if (setting.text().empty()) return "";
  check_fields(setting);
  return setting.word();
}

Rule read_table_rule(const Setting& table, const Setting& file, const std::string& folder) {
  for (const Setting& member : table.members()) {
    if (member.key() == "table" || member.key() == "under") continue;
    member.refuse("a rule with 'table' takes only 'under'; give '{}' a [[rule]] of its own", member.key());
  }
  Rule rule{.origin = table.origin(), .table = seen_from(folder, file.path())};
  if (const auto under = table.find("under")) {
    const auto inside = canonical(under->path());
    if (!inside) under->refuse("the folder '{}' is not in the build", under->path());
    rule.under = *inside;
  }
  return rule;
}

}  // namespace

std::vector<std::string> read_tags(const Setting& setting) {
  std::set<std::string> tags;
  for (const Setting& item : setting.items()) {
    const std::string tag = item.word();
    if (tag.find(',') != std::string::npos) item.refuse(R"(the tag '{}' holds a comma; list tags as ["a", "b"])", tag);
    tags.insert(compose(tag));
  }
  return {tags.begin(), tags.end()};
}

Rule read_rule(const Setting& table, const std::string& folder) {
  if (!table.is_table()) table.refuse("each rule is a table of its own, headed [[rule]]");
  table.allow_keys(
      {"match", "except", "priority", "tags", "stand_in", "on_disk", "exclude", "needs", "group", "table", "under"});
  if (const auto file = table.find("table")) return read_table_rule(table, *file, folder);
  if (const auto under = table.find("under")) under->refuse("'under' applies only to a rule with 'table'");
  Rule rule{.origin = table.origin()};
  if (const auto match = table.find("match")) rule.match = read_patterns(*match);
  if (rule.match.empty()) table.refuse(R"(this rule names no files; add a line such as match = ["data/**"])");
  if (const auto except = table.find("except")) rule.except = read_patterns(*except);
  if (const auto priority = table.find("priority")) rule.priority = read_priority(*priority);
  if (const auto tags = table.find("tags")) rule.tags = read_tags(*tags);
  if (const auto stand_in = table.find("stand_in")) rule.stand_in = read_ladder(*stand_in);
  if (const auto on_disk = table.find("on_disk")) rule.on_disk = on_disk->flag();
  if (const auto exclude = table.find("exclude")) rule.exclude = exclude->flag();
  if (const auto needs = table.find("needs")) rule.needs = read_needs(*needs);
  if (const auto group = table.find("group")) rule.group = read_group(*group);
  return rule;
}

}  // namespace sprout
