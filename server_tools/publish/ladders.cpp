#include "server_tools/publish/ladders.hpp"

#include <algorithm>

namespace sprout::ops {
namespace {

using Members = std::vector<std::pair<EntryDraft*, const Rungs*>>;

bool has_rung(const Rungs& rungs, size_t rung) { return rung < rungs.levels.size() && rungs.levels[rung].has_value(); }

// A member with nothing of its own for a level repeats its next finer one, which takes no more bytes.
void attach(const Members& members) {
  for (size_t rung = 0; rung + 1 < kMaxLevels; ++rung) {
    if (std::ranges::none_of(members, [&](const auto& member) { return has_rung(*member.second, rung); })) continue;
    for (const auto& [entry, rungs] : members) {
      const LevelDraft finer{.chunks = entry->levels.back().chunks, .paddable = entry->levels.back().paddable};
      entry->levels.push_back(has_rung(*rungs, rung) ? rungs->levels[rung].value_or(finer) : finer);
    }
  }
  for (const auto& [entry, rungs] : members) entry->levels[0].recipe = rungs->recipe;
}

// Why the members' stand-ins would not match each other, if they would not.
std::optional<std::string> mismatch(const Members& members) {
  const bool previous = members[0].first->previous_stands_in;
  for (const auto& [entry, rungs] : members) {
    if (!rungs->failure.empty()) return "its stand-in failed, and with it those of its group: " + entry->path;
    if (entry->previous_stands_in != previous) {
      return "only some of its group take \"previous\" as their stand-in: " + entry->path;
    }
  }
  return std::nullopt;
}

}  // namespace

void attach_ladders(Build& build, std::map<size_t, Rungs> ladders, Notices& notices) {
  std::vector<std::string> failures;
  std::map<std::string_view, Members> groups;
  for (size_t i = 0; i < build.entries.size(); ++i) {
    EntryDraft& entry = build.entries[i];
    if (!entry.group && !ladders.contains(i)) continue;
    const Rungs& rungs = ladders[i];
    if (!rungs.failure.empty()) failures.push_back(fmt::format("{}: {}", entry.path, rungs.failure));
    entry.group ? groups[entry.group->name].push_back({&entry, &rungs}) : attach({{&entry, &rungs}});
  }
  std::vector<std::string> mismatched;
  for (const auto& [name, members] : groups) {
    const std::optional<std::string> cause = mismatch(members);
    if (!cause) attach(members);
    if (!cause) continue;
    mismatched.push_back(*cause);
    for (const auto& member : members) member.first->previous_stands_in = false;
  }
  if (!failures.empty()) notices.warn("these files ship without a stand-in:" + indented_list(failures));
  if (!mismatched.empty())
    notices.warn("no file in these groups has a stand-in, as they would not match:" + indented_list(mismatched));
}

}  // namespace sprout::ops
