#include "server_tools/publish/stand_in_levels.hpp"

#include <algorithm>

#include "core/codec/chunker.hpp"
#include "core/crypto/sha256.hpp"
#include "core/parallel.hpp"
#include "server_tools/stand_ins/stand_in.hpp"

// A file's last level carries the recipe. Where that is level 0, the recipe was tried and a stand-in did not pay.
namespace sprout::ops {
namespace {

// The files that wait for a stand-in, by what decides it.
using Wanted = std::unordered_map<Hash, std::vector<size_t>>;

struct Made {
  std::optional<LevelDraft> level;
  std::vector<Bytes> wires;
  std::string failure;
};

Hash identity(uint32_t recipe, std::span<const ChunkRef> real) {
  BinaryWriter out;
  out.fixed(recipe);
  for (const ChunkRef& chunk : real) out.fixed(chunk.hash);
  return sha256(out.view());
}

void attach(EntryDraft& entry, uint32_t recipe, const std::optional<LevelDraft>& level) {
  if (level) entry.levels.push_back(*level);
  entry.levels.back().recipe = recipe;
}

void reuse_stand_ins(Build& build, Wanted& wanted, History& history, ChunkTable& table) {
  history.search([&](const ReleaseReader& reader) {
    reader.manifest().walk([&](const Entry& old) {
      if (old.level_count == 0 || old.levels[old.level_count - 1].recipe == 0) return true;
      const size_t last = old.level_count - 1;
      const auto found = wanted.find(identity(old.levels[last].recipe, reader.manifest().chunks(old)));
      if (found == wanted.end() || (last > 0 && !history.adopt(table, reader.locate(old, last)))) return true;
      std::optional<LevelDraft> level;
      if (last > 0) level = {.chunks = reader.manifest().chunks(old, last), .paddable = old.levels[last].paddable};
      for (const size_t entry : found->second) attach(build.entries[entry], old.levels[last].recipe, level);
      wanted.erase(found);
      return !wanted.empty();
    });
    return !wanted.empty();
  });
}

Made make(const Build& build, size_t entry, const Config& config, int compression) {
  std::optional<StandIn> stand_in;
  try {
    stand_in = make_stand_in(build.sources[entry].stand_in->stand_in.value()[0], config, build.entries[entry].path,
                             build.path_of(entry));
  } catch (const Error& error) {
    if (error.fault() != Fault::invalid) throw;
    return {.failure = error.what()};
  }
  if (!stand_in) return {};
  LevelDraft level{.paddable = stand_in->paddable};
  std::vector<Bytes> wires;
  for (ByteView rest = stand_in->bytes; !rest.empty();) {
    const ByteView chunk = rest.substr(0, first_chunk_size(rest));
    level.chunks.push_back({sha256(chunk), static_cast<uint32_t>(chunk.size())});
    wires.push_back(encode_chunk(chunk, compression));
    rest.remove_prefix(chunk.size());
  }
  return {std::move(level), std::move(wires)};
}

// Each group is files that get the same stand-in.
void make_stand_ins(Build& build, const std::vector<std::vector<size_t>>& groups, const Config& config,
                    ChunkTable& table, Notices& notices) {
  std::vector<std::string> failures;
  Progress progress("Making stand-ins", groups.size(), Progress::Unit::items);
  pipeline(
      groups.size(), [&](size_t i) { return make(build, groups[i].front(), config, table.level()); },
      [&](size_t i, const Made& made) {
        for (size_t k = 0; k < made.wires.size(); ++k) table.add_made(made.level.value().chunks[k], made.wires[k]);
        for (const size_t entry : groups[i]) {
          if (made.failure.empty()) {
            attach(build.entries[entry], stand_in_recipe(build.sources[entry].stand_in->stand_in.value()[0]),
                   made.level);
          } else {
            failures.push_back(fmt::format("{}: {}", build.entries[entry].path, made.failure));
          }
        }
        progress.advance(1);
      });
  if (!failures.empty()) notices.warn("these files ship without a stand-in:" + indented_list(failures));
}

}  // namespace

size_t add_stand_ins(Build& build, const Config& config, History& history, ChunkTable& table, Notices& notices) {
  Wanted wanted;
  std::vector<std::vector<size_t>> groups;
  for (size_t i = 0; i < build.entries.size(); ++i) {
    if (build.sources[i].stand_in == nullptr) continue;
    if (const uint32_t recipe = stand_in_recipe(build.sources[i].stand_in->stand_in.value()[0]); recipe != 0) {
      wanted[identity(recipe, build.entries[i].levels[0].chunks)].push_back(i);
    } else {
      groups.push_back({i});
    }
  }
  if (!wanted.empty()) reuse_stand_ins(build, wanted, history, table);
  for (auto& each : wanted) groups.push_back(std::move(each.second));
  std::ranges::sort(groups);
  make_stand_ins(build, groups, config, table, notices);
  return groups.size();
}

}  // namespace sprout::ops
