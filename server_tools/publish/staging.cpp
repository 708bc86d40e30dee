#include "server_tools/publish/staging.hpp"

#include <set>

#include "core/format/needed_stages.hpp"
#include "core/format/ties.hpp"
#include "core/path.hpp"
#include "server_tools/publish/learn_scenes.hpp"

namespace sprout::ops {
namespace {

using RangesByLevel = std::map<std::pair<size_t, size_t>, RangeSet>;  // by entry and level

void add_reads(const Build& build, Stage stage, const RangesByLevel& reads, std::vector<StagedItem>& items) {
  for (const auto& [key, ranges] : reads) {
    items.push_back({stage, Use::read, build.entries[key.first].path, key.second, ranges.ranges()});
  }
}

// A trace whose reads are all in the boot set should play offline, and so needs the pages of its paths too. A mount
// also looks them up ahead of the game.
void add_paths(const Build& build, const TracedUse& traced, const RangesByLevel& boot, std::vector<StagedItem>& items) {
  const auto is_in_boot_set = [&](const TracedRead& read) {
    const Piece piece = piece_to_load(build, read, Reason::later_trace);
    const auto found = boot.find({piece.entry, piece.level});
    return found != boot.end() && found->second.covers(piece.range);
  };
  std::vector<bool> whole = {true};
  for (const std::vector<TracedRead>& reads : traced.later) whole.push_back(std::ranges::all_of(reads, is_in_boot_set));
  for (const auto& [used, traces] : traced.paths) {
    if (std::ranges::any_of(traces, [&](uint32_t trace) { return whole[trace]; }))
      items.push_back({Stage::boot, used.first, used.second});
  }
}

void add_after_boot(const Build& build, TracedPieces pieces, RangesByLevel& taken, std::vector<StagedItem>& items) {
  const auto add_stage = [&](Stage stage, const std::vector<Piece>& all) {
    RangesByLevel left;
    for (const Piece& piece : all) {
      if (taken[{piece.entry, piece.level}].add(piece.range)) left[{piece.entry, piece.level}].add(piece.range);
    }
    add_reads(build, stage, left, items);
    return !left.empty();
  };
  size_t stages = 0;
  for (const std::vector<Piece>& round : pieces.needed) stages += add_stage(needed_stage(stages), round) ? 1 : 0;
  pieces.first_detail.insert(pieces.first_detail.end(), pieces.later_detail.begin(), pieces.later_detail.end());
  add_stage(Stage::predicted, pieces.first_detail);
}

std::vector<StagedItem> staged_items(const Build& build, std::span<const BootPiece> boot,
                                     const std::optional<TracedUse>& traced, bool with_paths) {
  std::vector<StagedItem> items;
  RangesByLevel taken;
  for (const auto& [piece, size] : boot) taken[{piece.entry, piece.level}].add(piece.range);
  add_reads(build, Stage::boot, taken, items);
  std::set<std::string> looked_up;
  for (const EntryDraft& entry : build.entries) {
    if (!entry.on_disk) continue;
    // A client places these, and the folders above them, before play.
    if (entry.kind != os::FileKind::file || entry.levels[0].chunks.empty()) looked_up.insert(entry.path);
    for (auto above = parent_of(entry.path); !above.empty(); above = parent_of(above)) looked_up.emplace(above);
  }
  for (const std::string& path : looked_up) items.push_back({Stage::boot, Use::lookup, path});
  if (!traced) return items;
  if (with_paths) add_paths(build, *traced, taken, items);
  add_after_boot(build, traced_pieces(build, *traced), taken, items);
  return items;
}

// Does what a client does with the boot stage, and weighs the pages that this loads.
uint64_t touched_pages(const BootChoice& choice, const TreeDraft& index_draft) {
  uint64_t size = 0;
  const Manifest manifest(choice.manifest.root(), choice.build.lookup, choice.manifest.loader(&size));
  const PackIndex index(index_draft.root(), index_draft.loader(&size));
  manifest.tree().find("");
  std::vector<LocatedChunk> chunks;
  TieWalk ties(manifest);
  index.each_staged(Stage::boot, [&](const StagedItem& item) {
    const std::optional<Entry> entry = manifest.resolve(item.path);
    if (!entry) return;
    if (entry->is_tied()) ties.from(*entry, [](const Entry&) { return true; });
    if (item.use == Use::list) manifest.list(entry->path(), [](const Entry&) {});
    for (const Range range : item.ranges) index.locate(manifest, *entry, item.level, range, chunks);
    chunks.clear();
  });
  return size;
}

Staging stage(const BootChoice& choice, std::span<const BootPiece> boot, const std::optional<TracedUse>& traced,
              const Scenes& scenes, ChunkTable& table, bool trees_whole) {
  const Build& build = choice.build;
  const bool with_paths = !trees_whole || choice.mounted;
  Staging staging{TreeDraft([&](TreeWriter& out) {
                    write_scenes(out, scenes);
                    write_pack_index(out, staged_items(build, boot, traced, with_paths), build.entries, build.lookup,
                                     [&](const Hash& hash) { return table.at(hash).location.value(); });
                  }),
                  trees_whole};
  staging.page_size = trees_whole ? choice.manifest.root().wire_size + staging.index.root().wire_size
                                  : touched_pages(choice, staging.index);
  for (const Chunk* dictionary : table.dictionaries()) staging.chunk_size += dictionary->wire_size;
  for (const BootPiece& each : boot) staging.chunk_size += each.wire_size;
  return staging;
}

// Returns false if nothing is left that may be dropped.
bool drop_last(std::vector<BootPiece>& boot, uint64_t excess, const Staging& staging) {
  const size_t before = boot.size();
  // Each piece takes its share of the pages with it.
  const uint64_t pages_each = staging.trees_whole || boot.empty() ? 0 : staging.page_size / boot.size() / 2;
  for (uint64_t freed = 0; freed < excess && !boot.empty() && !is_needed(boot.back().piece.reason); boot.pop_back()) {
    freed += boot.back().wire_size + pages_each;
  }
  return boot.size() < before;
}

}  // namespace

Staging stage_release(const BootChoice& choice, std::vector<BootPiece>& boot, const std::optional<TracedUse>& traced,
                      ChunkTable& table) {
  const Scenes scenes = traced ? learn_scenes(choice.build, *traced) : Scenes();
  bool trees_whole = choice.trees_fit(choice.manifest.root().wire_size);
  // The margin grows, as each round writes the index again.
  for (uint64_t margin = choice.budget / 2000;;) {
    Staging staging = stage(choice, boot, traced, scenes, table, trees_whole);
    const uint64_t total = choice.documents + staging.page_size + staging.chunk_size;
    const bool trees_fit = !trees_whole || choice.trees_fit(staging.page_size);
    if (trees_fit && total <= choice.budget) return staging;
    if (trees_fit && drop_last(boot, total - choice.budget + margin, staging)) {
      margin *= 4;
    } else if (!std::exchange(trees_whole, false)) {
      return staging;
    }
  }
}

}  // namespace sprout::ops
