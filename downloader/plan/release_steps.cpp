#include "downloader/plan/release_steps.hpp"

#include <map>

#include "core/format/needed_stages.hpp"
#include "core/format/ties.hpp"
#include "core/install/use_log.hpp"
#include "downloader/plan/noting_trees.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kBatchEntries = 50'000;

}  // namespace

void walk_bounded(const Release& release, const PageLoader& loader,
                  const std::function<bool(const Manifest&, const Entry&)>& visit, const std::function<void()>& pause) {
  for (std::optional<Bytes> from = Bytes(); from;) {
    {
      const Manifest manifest(release.manifest, release.lookup, loader);
      size_t count = 0;
      manifest.walk(
          [&](const Entry& entry) {
            if (++count > kBatchEntries || !visit(manifest, entry)) from = entry.key;
            return !from;
          },
          *std::exchange(from, std::nullopt));
    }
    pause();
  }
}

std::optional<Bytes> ReleaseSteps::page_if_here(const LocatedChunk& page) const try {
  return has(page.chunk.hash) ? std::optional(read_page(page)) : std::nullopt;
} catch (const PageMissing&) {  // it is damaged
  return std::nullopt;
}

PageLoader ReleaseSteps::loader() {
  return [this](const LocatedChunk& page) {
    if (std::optional<Bytes> bytes = page_if_here(page)) return std::move(*bytes);
    fetch_pages({page});
    return read_page(page);
  };
}

void ReleaseSteps::fetch_trees() {
  // Level by level, each page alone would look cheaper than the delta that rebuilds them all.
  fetch_page_deltas();
  fetch_branches({{&document_.manifest, ""}, {&layout_.index, ""}});
}

void ReleaseSteps::fetch_trees_below(std::string_view folder) {
  const FolderPrefixes prefixes = prefixes_below(folder, document_.lookup);
  std::vector<Branch> branches;
  for (const Bytes& prefix : prefixes.entries) branches.push_back({&document_.manifest, prefix});
  for (const Bytes& prefix : prefixes.extents)
    branches.insert(branches.end(), {{&document_.manifest, prefix}, {&layout_.index, prefix}});
  fetch_branches(std::move(branches));
}

void ReleaseSteps::fetch_branches(std::vector<Branch> unfinished) {
  const PageLoader only_here = [this](const LocatedChunk& page) {
    if (std::optional<Bytes> bytes = page_if_here(page)) return std::move(*bytes);
    throw PageMissing(page);
  };
  // All descend together, as each level costs a round trip.
  std::vector<LocatedChunk> next = layout_.dictionaries;
  const auto add_level = [&](const Branch& branch) {
    std::vector<LocatedChunk> deepest;
    bool are_leaves = true;
    try {
      Tree(*branch.root, only_here).each_level(branch.prefix, [&](const std::vector<LocatedChunk>& pages) {
        deepest = pages;
      });
    } catch (const PageMissing&) {
      are_leaves = false;
    }
    next.insert(next.end(), deepest.begin(), deepest.end());
    return are_leaves;
  };
  while (!unfinished.empty()) {
    std::erase_if(unfinished, add_level);
    fetch_pages(std::exchange(next, {}));
  }
}

bool ReleaseSteps::is_present(const Manifest& manifest, const Entry& entry, size_t level) const {
  return all_in_group(manifest, entry, [&](const Entry& member) {
    bool present = true;
    manifest.each_chunk(member, level, kWholeFile,
                        [&](uint64_t, const ChunkRef& chunk) { present &= has(chunk.hash); });
    return present;
  });
}

std::vector<LocatedChunk> ReleaseSteps::staged(Stage stage) {
  PackIndex(layout_.index, loader())
      .tree()
      .each_level(PackIndex::staged_prefix(stage), [&](const std::vector<LocatedChunk>& pages) { fetch_pages(pages); });
  NotingTrees trees(document_, layout_, [this](const LocatedChunk& page) { return page_if_here(page); });
  const Manifest& manifest = trees.manifest();
  const PackIndex& index = trees.index();
  const Settings chosen = stage == Stage::boot ? Settings() : settings();
  const Selection selection(document_, chosen);
  // What a quota may evict would be fetched again and again.
  const auto is_left_out = [&](const Entry& entry) {
    return stage != Stage::boot &&
           (!selection.includes(entry, Depth::all) || (chosen.quota != 0 && UseLog::covers(entry)));
  };
  std::vector<LocatedChunk> chunks;
  std::map<std::pair<ByteView, size_t>, uint64_t> taken;  // bytes, by file and level
  const auto add = [&](const StagedItem& item, TieWalk& ties) {
    const std::optional<Entry> entry = manifest.resolve(item.path);
    if (entry && item.use == Use::list) manifest.list(entry->path(), [](const Entry&) {});
    if (entry && entry->is_tied()) ties.from(*entry, [](const Entry&) { return true; });  // for their pages
    if (!entry || item.level >= entry->level_count || is_left_out(*entry)) return;
    if (item.level > 0 && is_present(manifest, *entry)) return;
    const uint64_t size = entry->levels.at(item.level).size;
    uint64_t& bytes = taken[{entry->key, item.level}];
    // An index that stages a file over and over would list its chunks as often.
    if (bytes > size) return;
    for (const Range& range : item.ranges) {
      bytes += std::min(range.end, size) - std::min(range.begin, size);
      index.locate(manifest, *entry, item.level, range, chunks);
    }
  };
  while (true) {
    TieWalk ties(manifest);
    index.each_staged(stage, [&](const StagedItem& item) { trees.attempt([&] { add(item, ties); }); });
    std::vector<LocatedChunk> lacking = trees.take_lacking();
    if (lacking.empty()) return chunks;
    chunks.clear();
    taken.clear();
    fetch_pages(std::move(lacking));
  }
}

std::vector<LocatedChunk> ReleaseSteps::boot_set() {
  if (layout_.trees_in_boot_set) fetch_trees();
  return staged(Stage::boot);
}

void ReleaseSteps::each_batch(const Pick& pick, const std::function<void(std::vector<LocatedChunk>)>& visit) {
  each_batch(
      pick, [](auto&&...) { return false; }, visit);
}

void ReleaseSteps::each_batch(const Pick& pick, const Skip& skip,
                              const std::function<void(std::vector<LocatedChunk>)>& visit) {
  std::vector<LocatedChunk> batch;
  std::unique_ptr<const PackIndex> index;
  uint64_t offset = 0;
  const auto add = [&](const Manifest& manifest, const Entry& entry) {
    const std::optional<size_t> level = entry.kind == os::FileKind::file ? pick(entry) : std::nullopt;
    while (level && offset < entry.levels[*level].size) {
      if (batch.size() >= kBatchChunks) return false;
      if (offset == 0 && skip(manifest, entry, *level)) break;
      if (!index) index = std::make_unique<const PackIndex>(layout_.index, loader());
      const size_t first = batch.size();
      index->locate(manifest, entry, *level, {offset, offset + kSliceSize}, batch);
      for (size_t i = first; i < batch.size(); ++i) offset += batch[i].chunk.size;
    }
    offset = 0;
    return true;
  };
  walk_bounded(document_, loader(), add, [&] {
    check_stop();
    index.reset();
    visit(std::exchange(batch, {}));
  });
}

ReleaseSteps::Pick ReleaseSteps::selected(Depth depth) const {
  return [depth, selection = Selection(document_, settings())](const Entry& entry) {
    return selection.includes(entry, depth) ? std::optional<size_t>(0) : std::nullopt;
  };
}

// Gathers the missing chunks across batches, so that an update's few scattered ones are planned together.
ReleaseSteps::Counted ReleaseSteps::each_missing(const Pick& pick, Shelf* shelf,
                                                 const std::function<void(std::vector<LocatedChunk>)>& visit) {
  Counted counted;
  const auto is_here = [&](const Hash& hash) { return shelf != nullptr ? !shelf->lacks(hash) : has(hash); };
  // An update has most files whole, and then their locations are not looked up.
  const auto is_whole = [&](const Manifest& manifest, const Entry& entry, size_t level) {
    const uint64_t size = entry.levels[level].size;
    bool whole = size <= kSliceSize;
    manifest.each_chunk(entry, level, {0, whole ? size : 0},
                        [&](uint64_t, const ChunkRef& chunk) { whole = whole && is_here(chunk.hash); });
    if (!whole) counted.lacking.priorities.insert(entry.priority);
    counted.size += whole ? size : 0;
    return whole;
  };
  std::vector<LocatedChunk> missing;
  bool few = true;
  each_batch(pick, is_whole, [&](const std::vector<LocatedChunk>& batch) {
    for (const LocatedChunk& located : batch) {
      const bool here = is_here(located.chunk.hash);
      if (!here) missing.push_back(located);
      counted.size += located.chunk.size;
      counted.missing += here ? 0 : located.chunk.size;
    }
    if (missing.size() < kBatchChunks) return;
    few = false;
    visit(std::exchange(missing, {}));
  });
  if (few && counted.lacking.priorities.size() == 1) counted.lacking.chunks = missing;
  if (!missing.empty()) visit(std::move(missing));
  return counted;
}

void ReleaseSteps::fetch(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf) {
  if (!chunks.empty()) fetch_chunks(std::move(chunks), rank, shelf);
}

void ReleaseSteps::fetch_priority(const Pick& pick, Rank rank, Shelf* shelf) {
  each_missing([&](const Entry& entry) { return entry.priority == rank.priority ? pick(entry) : std::nullopt; }, shelf,
               [&](std::vector<LocatedChunk> missing) { fetch(std::move(missing), rank, shelf); });
}

void ReleaseSteps::fetch(const Pick& pick, Urgency urgency, Shelf* shelf) {
  Lacking rest;  // the first pass finds out which other priorities there are
  const auto pick_boot = [&](const Entry& entry) {
    if (entry.priority != Priority::boot) rest.priorities.insert(entry.priority);
    return entry.priority == Priority::boot ? pick(entry) : std::nullopt;
  };
  each_missing(pick_boot, shelf, [&](std::vector<LocatedChunk> missing) {
    fetch(std::move(missing), {urgency, Priority::boot}, shelf);
  });
  fetch(pick, std::move(rest), urgency, shelf);
}

void ReleaseSteps::fetch(const Pick& pick, Lacking lacking, Urgency urgency, Shelf* shelf) {
  if (lacking.chunks) return fetch(std::move(*lacking.chunks), {urgency, *lacking.priorities.begin()}, shelf);
  for (const Priority priority : lacking.priorities) fetch_priority(pick, {urgency, priority}, shelf);
}

void ReleaseSteps::fill_stand_ins() {
  const Pick real = selected(Depth::all);
  const Manifest manifest(document_.manifest, document_.lookup, loader());
  fetch(
      [&](const Entry& entry) -> std::optional<size_t> {
        if (entry.level_count < 2 || !real(entry) || is_present(manifest, entry)) return std::nullopt;
        return entry.level_count - 1;
      },
      Urgency::fill);
}

void ReleaseSteps::fill(FillPolicy policy, const std::function<bool(const Pick&)>& fits) {
  fetch(boot_set(), {Urgency::predicted, Priority::high});
  const PackIndex index(layout_.index, loader());
  for (const Stage stage : layout_.traced ? needed_stages(index) : std::vector<Stage>())
    fetch(staged(stage), {Urgency::predicted, Priority::high});
  if (policy == FillPolicy::all) {
    fetch_trees();
    fill_stand_ins();
  }
  fetch(staged(Stage::predicted), {Urgency::predicted, Priority::low});
  if (policy != FillPolicy::all) return;
  if (const Pick rest = selected(Depth::fill); fits(rest)) fetch(rest, Urgency::fill);
}

}  // namespace sprout::downloader
