#include "core/config/stand_in_settings.hpp"

#include <algorithm>
#include <array>

#include "core/config/fields.hpp"
#include "core/path.hpp"
#include "core/units.hpp"

namespace sprout {
namespace {

using Kind = StandInRule::Kind;

// A number that says how much detail a maker keeps.
struct Dial {
  std::string_view key;
  uint32_t StandInRule::*value;
  int64_t least;
  int64_t most;
  std::vector<Kind> kinds;
  std::string_view kind_names;
};

const std::array<Dial, 3>& dials() {
  static const std::array<Dial, 3> all = {
      Dial{"percent", &StandInRule::percent, 1, 100, {Kind::simpler_mesh}, "simpler-mesh"},
      Dial{"rate", &StandInRule::rate, 8'000, 48'000, {Kind::low_rate_audio}, "low-rate-audio"},
      Dial{"pixels",
           &StandInRule::pixels,
           1,
           4096,
           {Kind::smaller_image, Kind::blurred_image, Kind::simpler_mesh},
           "smaller-image, blurred-image and simpler-mesh"}};
  return all;
}

// The first few in the order of Kind.
constexpr auto kNames = std::to_array<std::string_view>(
    {"smaller-image", "blurred-image", "low-rate-audio", "silence", "simpler-mesh", "placeholder", "previous", "none"});

Ladder read_kind(const Setting& setting) {
  return named_ladder(kNames.at(setting.choice({kNames.begin(), kNames.end()}))).value_or(Ladder());
}

Ladder read_files(const Setting& setting, Kind kind) {
  Ladder ladder;
  for (const Setting& item : setting.items()) {
    check_fields(item);
    if (kind == Kind::bundle && !canonical(item.path())) item.refuse("'{}' leads out of the build", item.path());
    ladder.push_back({.kind = kind, .file = item.path()});
  }
  return ladder;
}

Ladder read_command(const Setting& setting, const std::optional<Setting>& time_limit) {
  StandInRule rule{.kind = Kind::command};
  for (const Setting& item : setting.items()) rule.command.push_back(rule.command.empty() ? item.path() : item.text());
  const auto names_output = [](const std::string& each) { return each.find("{out}") != std::string::npos; };
  if (rule.command.empty() || std::none_of(rule.command.begin() + 1, rule.command.end(), names_output)) {
    setting.refuse(R"(a command is a list with {{out}} among its arguments, such as ["shrink", "{{in}}", "{{out}}"])");
  }
  if (!time_limit) return {rule};
  const std::string limit = time_limit->text();
  try {
    rule.time_limit = parse_duration(limit);
  } catch (const Error& error) {
    time_limit->refuse("'time_limit': {}", error.what());
  }
  return {rule};
}

// A list of numbers makes a level of each.
void turn(const Dial& dial, const Setting& setting, Ladder& ladder) {
  if (ladder.empty() || std::ranges::count(dial.kinds, ladder[0].kind) == 0) {
    setting.refuse("'{}' applies only to {}", dial.key, dial.kind_names);
  }
  const std::vector<Setting> items = setting.items();
  if (items.empty() || (items.size() > 1 && ladder.size() > 1 && items.size() != ladder.size())) {
    setting.refuse("'{}' needs one number, or one for each level", dial.key);
  }
  ladder.resize(std::max(ladder.size(), items.size()), StandInRule(ladder[0]));
  for (size_t i = 0; i < ladder.size(); ++i) {
    ladder[i].*dial.value = static_cast<uint32_t>(items[std::min(i, items.size() - 1)].number(dial.least, dial.most));
  }
}

Ladder read_levels(const Setting& setting) {
  if (!setting.is_table()) return read_kind(setting);
  setting.allow_keys({"kind", "pixels", "rate", "percent", "file", "bundle", "command", "time_limit"});
  const auto has = [&](std::string_view key) { return setting.find(key).has_value(); };
  if (std::ranges::count_if(Setting::Names{"kind", "file", "bundle", "command"}, has) != 1) {
    setting.refuse("'stand_in' needs one of 'kind', 'file', 'bundle' and 'command'");
  }
  const auto time_limit = setting.find("time_limit");
  if (time_limit && !has("command")) time_limit->refuse("'time_limit' applies only to a command");
  Ladder ladder;
  if (const auto kind = setting.find("kind")) ladder = read_kind(*kind);
  if (const auto file = setting.find("file")) ladder = read_files(*file, Kind::supplied);
  if (const auto bundle = setting.find("bundle")) ladder = read_files(*bundle, Kind::bundle);
  if (const auto command = setting.find("command")) ladder = read_command(*command, time_limit);
  for (const Dial& dial : dials()) {
    if (const auto numbers = setting.find(dial.key)) turn(dial, *numbers, ladder);
  }
  return ladder;
}

bool is_finer(const StandInRule& rule, const StandInRule& than) {
  const auto turned_up = [&](const Dial& dial) { return rule.*dial.value > than.*dial.value; };
  return rule.kind == than.kind && std::ranges::any_of(dials(), turned_up);
}

}  // namespace

std::optional<Ladder> named_ladder(std::string_view name) {
  if (name == "none") return Ladder();
  if (name == "previous") return Ladder{{.kind = Kind::previous}};
  const auto index = static_cast<size_t>(std::ranges::find(kNames, name) - kNames.begin());
  return index < kNames.size() ? std::optional(Ladder{{.kind = static_cast<Kind>(index)}}) : std::nullopt;
}

void check_fields(const Setting& setting) {
  if (const auto objection = field_objection(setting.path())) setting.refuse("{}", *objection);
}

Ladder read_ladder(const Setting& setting) {
  Ladder ladder;
  const std::vector<Setting> items = setting.items();
  for (const Setting& item : items) {
    const Ladder levels = read_levels(item);
    if (items.size() > 1 && (levels.empty() || levels[0].kind == Kind::previous)) {
      item.refuse(R"("none" and "previous" stand alone, and cannot be levels in a list)");
    }
    for (const StandInRule& level : levels) {
      if (!ladder.empty() && is_finer(level, ladder.back())) item.refuse("list stand-ins from finest to coarsest");
      ladder.push_back(level);
    }
  }
  if (ladder.size() >= kMaxLevels) setting.refuse("a file can have at most {} stand-ins", kMaxLevels - 1);
  return ladder;
}

}  // namespace sprout
