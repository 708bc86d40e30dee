#include "server_tools/commands/simulate_result.hpp"

#include <algorithm>
#include <cmath>

#include "core/printable.hpp"

namespace sprout::ops {
namespace {

using namespace simulation;

constexpr size_t kFilesShown = 5;

double seconds(Seconds time) { return std::round(time.count() * 1000) / 1000; }

Json spans_json(const std::vector<Span>& spans) {
  Json list = Json::array();
  for (const Span& span : spans) {
    list.push_back({{"path", span.path}, {"at", seconds(span.begin)}, {"seconds", seconds(span.end - span.begin)}});
  }
  return list;
}

Json traffic_json(const Traffic& traffic) {
  return {{"seconds", seconds(traffic.time)}, {"bytes", traffic.bytes}, {"requests", traffic.requests}};
}

Json play_json(const Play& play) {
  Json json = traffic_json(play.traffic);
  json.update({{"trace", play.script.name},
               {"wait", seconds(play.waited)},
               {"longest_stall", seconds(play.longest_stall)},
               {"on_stand_ins", seconds(play.on_stand_ins)},
               {"waits", spans_json(play.waits)},
               {"stand_ins", spans_json(play.stand_ins)},
               {"resized", play.script.resized},
               {"moved", play.script.moved},
               {"gone", play.script.gone}});
  return json;
}

Json outcome_json(const Options& options, const Outcome& outcome) {
  Json json = {{"version", options.version},   {"from", outcome.from ? Json(options.from) : Json()},
               {"rate", options.link.rate},    {"latency", seconds(options.link.latency)},
               {"mounted", outcome.mounted},   {"first_play", traffic_json(outcome.first_play)},
               {"untraced", outcome.untraced}, {"blame", Json::array()}};
  json["first_play"]["files"] = outcome.first_play_files;
  for (const Play& play : outcome.plays) json["traces"].push_back(play_json(play));
  for (const Blame& blame : outcome.blame) {
    json["blame"].push_back({{"path", blame.path},
                             {"size", blame.size},
                             {"wait", seconds(blame.waited)},
                             {"cause", blame.cause->id},
                             {"reason", blame.cause->reason},
                             {"remedy", blame.cause->remedy}});
  }
  return json;
}

// `line` gives an item's figure and its name.
template <class Item, class Line>
std::string list_text(const std::vector<Item>& items, size_t shown, const Line& line) {
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), shown); ++i) {
    const auto [figure, name] = line(items[i]);
    text += fmt::format("{:>12}  {}\n", figure, printable(name));
  }
  if (items.size() > shown) text += fmt::format("{:>12}  and {} more, which --all lists\n", "", items.size() - shown);
  return text;
}

std::string files_text(const std::vector<SizedFile>& files, size_t shown) {
  return list_text(files, shown, [](const SizedFile& file) { return std::pair(format_size(file.bytes), file.path); });
}

std::string play_text(const Play& play, size_t shown) {
  const Script& script = play.script;
  std::string text = fmt::format("\n{}: {} of play, which downloads {}\n", printable(script.name),
                                 format_duration(play.traffic.time - play.waited), format_size(play.traffic.bytes));
  text += play.waits.empty() ? "  No waits.\n"
                             : fmt::format("  Waits {} in all; the longest stall is {}.\n",
                                           format_duration(play.waited), format_duration(play.longest_stall));
  if (!play.stand_ins.empty()) {
    text += fmt::format("  On stand-ins for {}, if the player stays. The longest shown:\n",
                        format_duration(play.on_stand_ins));
    std::vector<Span> longest = play.stand_ins;
    std::ranges::stable_sort(longest, {}, [](const Span& span) { return span.begin - span.end; });
    text += list_text(longest, shown,
                      [](const Span& span) { return std::pair(format_duration(span.end - span.begin), span.path); });
  }
  if (script.resized.size() + script.moved.size() + script.gone.size() == 0) return text;
  return text + fmt::format("  It is of another build: of its {} files, {} changed size, {} moved and {} went.\n",
                            script.files, script.resized.size(), script.moved.size(), script.gone.size());
}

std::string blame_text(std::vector<Blame> left, size_t shown) {
  std::string text;
  while (!left.empty()) {
    const Cause* cause = left.front().cause;
    std::vector<Blame> group;
    std::ranges::copy_if(left, std::back_inserter(group), [&](const Blame& blame) { return blame.cause == cause; });
    std::erase_if(left, [&](const Blame& blame) { return blame.cause == cause; });
    text += fmt::format("\nFiles to blame: {}\n", cause->reason);
    text += list_text(group, shown, [](const Blame& blame) {
      return std::pair(format_duration(blame.waited), fmt::format("{} ({})", blame.path, format_size(blame.size)));
    });
    text += fmt::format("  To mend it, {}.\n", cause->remedy);
  }
  return text;
}

std::string outcome_text(const Options& options, const Outcome& outcome, size_t shown) {
  std::string text = fmt::format("{} {}, as {}, at {}/s and {:g} ms\n", printable(outcome.release.release.name),
                                 options.version, outcome.from ? "an update from " + options.from : "a first install",
                                 format_size(options.link.rate), seconds(options.link.latency) * 1000);
  text += fmt::format("\nFirst play after {}: {} in {} requests\n", format_duration(outcome.first_play.time),
                      format_size(outcome.first_play.bytes), outcome.first_play.requests);
  text += files_text(outcome.first_play_files, shown);
  for (const Play& play : outcome.plays) text += play_text(play, shown);
  text += blame_text(outcome.blame, shown);
  if (outcome.untraced.empty()) return text;
  return text + fmt::format("\nNew since {}, with no stand-in, and in no trace:\n", options.from) +
         files_text(outcome.untraced, shown) + "  If the game reads them early, record a trace on this build.\n";
}

}  // namespace

cli::Result describe_simulation(const Options& options, const Outcome& outcome, const Limits& limits, bool all) {
  const std::vector<std::string> failures = find_failures(outcome, limits);
  cli::Result result{outcome_json(options, outcome), outcome_text(options, outcome, all ? SIZE_MAX : kFilesShown),
                     failures.empty() ? 0 : 1};
  result.json["failures"] = failures;
  result.json["passed"] = limits.any() ? Json(failures.empty()) : Json();
  if (limits.any() && failures.empty()) result.text += "\nPassed.\n";
  return result;
}

}  // namespace sprout::ops
