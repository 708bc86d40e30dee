#include "core/config/rule_settings.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "core/path.hpp"

namespace sprout {
namespace {

using Kind = StandInRule::Kind;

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

Kind read_kind(const Setting& setting) {
  constexpr std::array kKinds = {Kind::smaller_image, Kind::blurred_image, Kind::previous, Kind::none};
  return kKinds.at(setting.choice({"smaller-image", "blurred-image", "previous", "none"}));
}

StandInRule read_supplied(const Setting& file) {
  StandInRule rule{.kind = Kind::supplied, .file = file.path()};
  try {
    supplied_stand_in_path(rule, "");
  } catch (const fmt::format_error&) {
    file.refuse("cannot fill in '{}'; the valid fields are: {{path}}, {{dir}}, {{stem}}, {{ext}}", rule.file);
  }
  return rule;
}

StandInRule read_stand_in(const Setting& setting) {
  if (!setting.is_table()) return {.kind = read_kind(setting)};
  setting.allow_keys({"kind", "pixels", "file"});
  const auto kind = setting.find("kind");
  const auto file = setting.find("file");
  if (kind.has_value() == file.has_value()) setting.refuse("'stand_in' needs either 'kind' or 'file'");
  StandInRule rule = file ? read_supplied(*file) : StandInRule{.kind = read_kind(*kind)};
  if (const auto pixels = setting.find("pixels")) {
    if (rule.kind != Kind::smaller_image && rule.kind != Kind::blurred_image) {
      pixels->refuse("'pixels' applies only to smaller-image and blurred-image");
    }
    rule.pixels = static_cast<uint32_t>(pixels->number(1, 4096));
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

Rule read_rule(const Setting& table) {
  if (!table.is_table()) table.refuse("each rule is a table of its own, headed [[rule]]");
  table.allow_keys({"match", "except", "priority", "tags", "stand_in", "on_disk", "exclude"});
  Rule rule{.origin = table.origin()};
  if (const auto match = table.find("match")) rule.match = read_patterns(*match);
  if (rule.match.empty()) table.refuse(R"(this rule names no files; add a line such as match = ["data/**"])");
  if (const auto except = table.find("except")) rule.except = read_patterns(*except);
  if (const auto priority = table.find("priority")) rule.priority = read_priority(*priority);
  if (const auto tags = table.find("tags")) rule.tags = read_tags(*tags);
  if (const auto stand_in = table.find("stand_in")) rule.stand_in = read_stand_in(*stand_in);
  if (const auto on_disk = table.find("on_disk")) rule.on_disk = on_disk->flag();
  if (const auto exclude = table.find("exclude")) rule.exclude = exclude->flag();
  return rule;
}

}  // namespace sprout
