#include "server_tools/publish/stand_in_levels.hpp"

#include <algorithm>

#include "core/codec/chunker.hpp"
#include "core/config/fields.hpp"
#include "core/crypto/sha256.hpp"
#include "core/parallel.hpp"
#include "core/path.hpp"
#include "server_tools/publish/ladders.hpp"
#include "server_tools/stand_ins/stand_in.hpp"

// A made level carries its maker's recipe, and level 0 that of the whole ladder. Where that matches and a level is
// lacking, it was tried and did not pay.
namespace sprout::ops {
namespace {

using Kind = StandInRule::Kind;

// One piece of work, whose result several files may share.
struct Task {
  std::vector<size_t> entries;
  std::vector<uint32_t> recipes;  // one for each rung, and zero for those that are not this task's
  uint32_t ladder_recipe = 0;
  std::optional<size_t> supplied;  // the rung, if the task is to read an artist's file
};

struct Made {
  Rungs rungs;
  std::vector<std::pair<ChunkRef, Bytes>> wires;
};

Hash identity(uint32_t recipe, std::span<const ChunkRef> real) {
  BinaryWriter out;
  out.fixed(recipe);
  for (const ChunkRef& chunk : real) out.fixed(chunk.hash);
  return sha256(out.view());
}

class StandInAdder {
 public:
  StandInAdder(const Build& build, const Config& config, ChunkTable& table)
      : build_(build), config_(config), table_(table) {
    for (size_t i = 0; i < build.entries.size(); ++i) {
      if (build.sources[i].stand_in != nullptr) plan(i);
    }
  }

  void reuse(History& history) {
    if (wanted_.empty()) return;
    history.search([&](const ReleaseReader& reader) {
      reader.manifest().walk([&](const Entry& old) {
        if (old.level_count == 0 || old.levels[0].recipe == 0) return true;
        const auto found = wanted_.find(identity(old.levels[0].recipe, reader.manifest().chunks(old)));
        if (found != wanted_.end() && adopt(found->second, old, reader, history)) wanted_.erase(found);
        return !wanted_.empty();
      });
      return !wanted_.empty();
    });
  }

  size_t make_the_rest() {
    std::vector<const Task*> tasks;
    tasks.reserve(wanted_.size() + supplied_.size());
    for (const auto& each : wanted_) tasks.push_back(&each.second);
    for (const auto& each : supplied_) tasks.push_back(&each.second);
    std::ranges::sort(tasks, {}, [](const Task* task) { return std::pair(task->entries[0], task->supplied); });
    Progress progress("Making stand-ins", tasks.size(), Progress::Unit::items);
    pipeline(
        tasks.size(), [&](size_t i) { return make(*tasks[i]); },
        [&](size_t i, const Made& made) {
          for (const auto& [chunk, wire] : made.wires) table_.add_made(chunk, wire);
          share(*tasks[i], made.rungs);
          progress.advance(1);
        });
    return tasks.size();
  }

  std::map<size_t, Rungs> take() { return std::move(ladders_); }

 private:
  const Ladder& ladder_of(size_t entry) const { return build_.sources[entry].stand_in->stand_in.value(); }

  const std::vector<uint32_t>& recipes_of(size_t entry) {
    const auto [recipes, is_new] = recipes_.try_emplace(&ladder_of(entry));
    if (!is_new) return recipes->second;
    for (const StandInRule& rule : ladder_of(entry)) recipes->second.push_back(stand_in_recipe(rule, config_));
    return recipes->second;
  }

  void plan(size_t entry) {
    const Ladder& ladder = ladder_of(entry);
    const std::string& path = build_.entries[entry].path;
    const std::vector<uint32_t>& recipes = recipes_of(entry);
    ladders_[entry].levels.resize(ladder.size());
    uint32_t whole = 0;
    for (size_t rung = 0; rung < ladder.size(); ++rung) {
      const StandInRule& rule = ladder[rung];
      if (rule.kind == Kind::bundle) take_bundle(entry, rung);
      if (rule.kind == Kind::supplied) {
        Task& task = supplied_[{supplied_stand_in_file(rule, config_, path), rung}];
        task.entries.push_back(entry);
        task.supplied = rung;
      }
      // A command is told the path, so its result may depend on that too.
      if (recipes[rung] != 0)
        whole = mix_recipe(whole, fmt::format("{} {} {}", rung, recipes[rung], rule.kind == Kind::command ? path : ""));
    }
    if (whole == 0) return;
    const Task task{.recipes = recipes, .ladder_recipe = whole};
    wanted_.try_emplace(identity(whole, build_.entries[entry].levels[0].chunks), task)
        .first->second.entries.push_back(entry);
  }

  // A bundle is a file of the release, so it is neither read nor stored again.
  void take_bundle(size_t entry, size_t rung) {
    std::string_view below = build_.entries[entry].path;
    std::string path = canonical(fill_in(ladder_of(entry)[rung].file, below)).value_or("");
    std::optional<size_t> found = build_.find(path);
    if (found && build_.entries[*found].kind == os::FileKind::folder) {
      for (size_t i = 0; i < build_.sources[entry].stand_in_depth && below.find('/') != std::string_view::npos; ++i)
        take_name(below);
      found = build_.find(path = join(path, below));
    }
    if (!found || build_.entries[*found].kind != os::FileKind::file) {
      ladders_[entry].failure = fmt::format("the release has no file {} to stand in for it", path);
    } else if (*found != entry) {
      ladders_[entry].levels[rung] = {.chunks = build_.entries[*found].levels[0].chunks};
    }
  }

  bool adopt(const Task& task, const Entry& old, const ReleaseReader& reader, History& history) {
    Rungs rungs{.levels = std::vector<std::optional<LevelDraft>>(task.recipes.size()), .recipe = task.ladder_recipe};
    for (size_t level = 1; level < old.level_count; ++level) {
      const Level& made = old.levels[level];
      for (size_t rung = 0; made.recipe != 0 && rung < task.recipes.size(); ++rung) {
        if (task.recipes[rung] != made.recipe || rungs.levels[rung]) continue;
        if (!history.adopt(table_, reader.locate(old, level))) return false;
        rungs.levels[rung] = {reader.manifest().chunks(old, level), made.recipe, made.paddable};
        break;
      }
    }
    share(task, rungs);
    return true;
  }

  LevelDraft cut(const StandIn& stand_in, uint32_t recipe, Made& made) const {
    LevelDraft level{.recipe = recipe, .paddable = stand_in.paddable};
    for (ByteView rest = stand_in.bytes; !rest.empty();) {
      const ByteView chunk = rest.substr(0, first_chunk_size(rest));
      level.chunks.push_back({sha256(chunk), static_cast<uint32_t>(chunk.size())});
      made.wires.emplace_back(level.chunks.back(), encode_chunk(chunk, table_.level()));
      rest.remove_prefix(chunk.size());
    }
    return level;
  }

  Made make(const Task& task) const {
    const size_t entry = task.entries[0];
    const Ladder& ladder = ladder_of(entry);
    Made made{{.levels = std::vector<std::optional<LevelDraft>>(ladder.size())}};
    std::optional<uint64_t> finer_size;
    try {
      for (size_t rung = 0; rung < ladder.size(); ++rung) {
        const uint32_t recipe = rung < task.recipes.size() ? task.recipes[rung] : 0;
        if (recipe == 0 && task.supplied != rung) continue;
        const auto stand_in =
            make_stand_in(ladder[rung], config_, build_.entries[entry].path, build_.path_of(entry), finer_size);
        if (!stand_in) continue;
        made.rungs.levels[rung] = cut(*stand_in, recipe, made);
        finer_size = stand_in->bytes.size();
      }
      made.rungs.recipe = task.ladder_recipe;
    } catch (const Error& error) {
      if (error.fault() != Fault::invalid) throw;
      made.rungs.failure = error.what();
    }
    return made;
  }

  void share(const Task& task, const Rungs& got) {
    for (const size_t entry : task.entries) {
      Rungs& rungs = ladders_.at(entry);
      for (size_t rung = 0; rung < std::min(got.levels.size(), rungs.levels.size()); ++rung) {
        if (got.levels[rung]) rungs.levels[rung] = got.levels[rung];
      }
      if (got.recipe != 0) rungs.recipe = got.recipe;
      if (rungs.failure.empty()) rungs.failure = got.failure;
    }
  }

  const Build& build_;
  const Config& config_;
  ChunkTable& table_;
  std::map<const Ladder*, std::vector<uint32_t>> recipes_;
  std::unordered_map<Hash, Task> wanted_;                    // by what decides the makers' results
  std::map<std::pair<std::string, size_t>, Task> supplied_;  // by file and rung
  std::map<size_t, Rungs> ladders_;                          // by entry
};

}  // namespace

size_t add_stand_ins(Build& build, const Config& config, History& history, ChunkTable& table, Notices& notices) {
  StandInAdder adder(build, config, table);
  adder.reuse(history);
  const size_t made = adder.make_the_rest();
  attach_ladders(build, adder.take(), notices);
  return made;
}

}  // namespace sprout::ops
