#include "downloader/upkeep/reclaim.hpp"

#include <unordered_set>

#include "core/format/torrent.hpp"
#include "core/install/use_log.hpp"
#include "downloader/apply/engine_files.hpp"
#include "downloader/plan/selection.hpp"
#include "downloader/upkeep/kept_releases.hpp"

namespace sprout::downloader {
namespace {

// Each chunk in the store, by Hash::head, with how dear it is.
class Worth {
 public:
  static constexpr int64_t kDead = -1;
  static constexpr int64_t kNeeded = INT64_MAX;  // between the two: when an evictable file last used it

  explicit Worth(const std::vector<Store::Segment>& segments) {
    for (const Store::Segment& segment : segments) {
      for (const Store::Held& chunk : segment.chunks) chunks_.push_back({chunk.head, kDead, chunk.length});
    }
    std::ranges::sort(chunks_, {}, &Chunk::head);
  }

  void raise(const Hash& hash, int64_t worth) {
    auto chunk = std::ranges::lower_bound(chunks_, hash.head(), {}, &Chunk::head);
    for (; chunk != chunks_.end() && chunk->head == hash.head(); ++chunk) chunk->worth = std::max(chunk->worth, worth);
  }
  // A chunk that arrived after the inventory was just asked for.
  int64_t of(uint64_t head) const {
    const auto found = std::ranges::lower_bound(chunks_, head, {}, &Chunk::head);
    return found != chunks_.end() && found->head == head ? found->worth : kNeeded;
  }
  // The worth up to which chunks must go to free this much. What was used last stays, as it may be being read.
  int64_t cutoff_to_free(uint64_t bytes) const {
    std::map<int64_t, uint64_t> sizes;
    for (const Chunk& chunk : chunks_) sizes[chunk.worth] += chunk.length;
    sizes.erase(kNeeded);
    if (!sizes.empty() && sizes.rbegin()->first > 0) sizes.erase(std::prev(sizes.end()));
    int64_t cutoff = kDead;
    uint64_t freed = 0;
    for (auto next = sizes.begin(); next != sizes.end() && freed < bytes; freed += next++->second) cutoff = next->first;
    return cutoff;
  }

 private:
  struct Chunk {
    uint64_t head;
    int64_t worth;
    uint32_t length;
  };
  std::vector<Chunk> chunks_;
};

void mark_lists(const OpenRelease& release, const StoreReader& store, Worth& worth) {
  const auto mark = [&](const std::vector<LocatedChunk>& chunks) {
    for (const LocatedChunk& located : chunks) worth.raise(located.chunk.hash, Worth::kNeeded);
  };
  release.manifest(store.present_page_loader()).tree().each_level("", mark);
  release.index(store.present_page_loader()).tree().each_level("", mark);
  mark(release.layout().dictionaries);
  for (const PatchRef& patch : release.layout().patches) {
    mark(patch.page_tables);
    mark(patch.chunk_tables);
  }
  if (!release.layout().peers) return;
  mark(release.layout().peers->tables);
  for (const LocatedChunk& table : release.layout().peers->tables) {
    const std::optional<Bytes> bytes = store.read(table.chunk);
    for (const auto& [pack, info] : bytes ? decode_torrent_table(*bytes) : TorrentList()) mark({info});
  }
}

bool lacks_pages(const OpenRelease& release, const StoreReader& store) {
  bool lacking = false;
  release.manifest(store.present_page_loader()).tree().each_level("", [&](const std::vector<LocatedChunk>& pages) {
    lacking |=
        !std::ranges::all_of(pages, [&](const LocatedChunk& page) { return store.find(page.chunk.hash).has_value(); });
  });
  return lacking;
}

using VisitChunk = std::function<void(const ChunkRef&)>;

void each_listed_chunk(const Manifest& manifest, const Entry& entry, size_t level, Range range,
                       const VisitChunk& visit) {
  try {
    manifest.each_chunk(entry, level, range, [&](uint64_t, const ChunkRef& chunk) { visit(chunk); });
  } catch (const Error&) {  // the rest of its chunk list is not here, so those chunks go first
  }
}

void each_boot_chunk(const OpenRelease& release, const StoreReader& store, const VisitChunk& visit) {
  const Manifest manifest = release.manifest(store.present_page_loader());
  release.index(store.present_page_loader()).each_staged(Stage::boot, [&](const StagedItem& item) {
    const std::optional<Entry> entry = manifest.resolve(item.path);
    for (const Range& range : item.ranges) {
      if (entry && item.level < entry->level_count) each_listed_chunk(manifest, *entry, item.level, range, visit);
    }
  });
}

void mark_files_by_use(Install& install, const OpenRelease& release, Worth& worth) {
  const StoreReader& store = install.store().reader();
  const Manifest manifest = release.manifest(store.present_page_loader());
  const Selection selection(release.release(), load_settings(install.paths()));
  UseLog uses(install.paths());
  int64_t turn = 0;  // files that were never opened go one by one, before any that was
  manifest.walk([&](const Entry& entry) {
    for (size_t level = 0; level < entry.level_count; ++level) {
      const bool evictable = level == 0 && !selection.includes(entry, Depth::fill) && !uses.is_held(entry);
      const int64_t value = evictable ? std::max(uses.last_use(entry), ++turn) : Worth::kNeeded;
      each_listed_chunk(manifest, entry, level, kWholeFile,
                        [&](const ChunkRef& chunk) { worth.raise(chunk.hash, value); });
    }
    return true;
  });
  each_boot_chunk(release, store, [&](const ChunkRef& chunk) { worth.raise(chunk.hash, Worth::kNeeded); });
}

void mark_files(const OpenRelease& release, const StoreReader& store, Worth& worth) {
  release.manifest(store.present_page_loader()).each_named_chunk([&](const ChunkRef& chunk) {
    worth.raise(chunk.hash, Worth::kNeeded);
  });
}

}  // namespace

uint64_t evict(Install& install, const OpenRelease& release, const std::function<bool(const Entry&)>& pick,
               const std::stop_token& stop) {
  const std::lock_guard removing(install.releases_mutex());
  Store& store = install.store();
  const Manifest manifest = release.manifest(store.reader().present_page_loader());
  std::unordered_set<uint64_t> chunks;
  manifest.walk([&](const Entry& entry) {
    for (size_t level = 0; level < entry.level_count && pick(entry); ++level)
      each_listed_chunk(manifest, entry, level, kWholeFile,
                        [&](const ChunkRef& chunk) { chunks.insert(chunk.hash.head()); });
    return true;
  });
  each_boot_chunk(release, store.reader(), [&](const ChunkRef& chunk) { chunks.erase(chunk.hash.head()); });
  uint64_t freed = 0;
  for (const Store::Segment& segment : store.inventory()) {
    uint64_t going = 0;
    for (const Store::Held& chunk : segment.chunks) going += chunks.contains(chunk.head) ? chunk.length : 0;
    if (going == 0 || stop.stop_requested()) continue;
    store.rewrite(segment.number, [&](uint64_t head) { return !chunks.contains(head); });
    freed += going;
  }
  return freed;
}

uint64_t store_size(const Install& install, StorePart part) {
  uint64_t size = 0;
  for (const std::string& name : os::list(install.paths().store())) {
    if (part == StorePart::segments && !segment_number(name)) continue;
    size += os::info(join(install.paths().store(), name)).value_or(os::FileInfo()).size;
  }
  return size;
}

bool fits_quota(const Install& install, uint64_t more) {
  const uint64_t quota = load_settings(install.paths()).quota;
  return quota == 0 || store_size(install) + more <= quota;
}

void reclaim(Install& install, Reclaim how, const std::stop_token& stop) {
  const uint64_t quota = how == Reclaim::to_quota ? load_settings(install.paths()).quota : 0;
  if ((how == Reclaim::to_quota && quota == 0) || !install.state().current) return;
  const std::lock_guard removing(install.releases_mutex());
  const uint64_t size = store_size(install);
  if (how == Reclaim::to_quota && size <= quota) return;
  // A chunk under a page that is not here would pass for dead. Only a quota on a partial install is worth that.
  const InstallState state = install.state();
  for (const auto* held : {&state.current, &state.fallback}) {
    if (!*held || (how == Reclaim::to_quota && !(*held)->complete)) continue;
    if (lacks_pages(*install.open((*held)->ref.layout), install.store().reader())) return;
  }
  const KeptReleases kept = drop_unused_releases(install);
  sweep_engine_files(install.paths(), Sweep::dropped_releases);
  const bool plain = state.mode == InstallMode::plain;
  if (how == Reclaim::cheaply && !kept.any_dropped && !plain) return;

  Store& store = install.store();
  const std::vector<Store::Segment> segments = store.inventory();
  Worth worth(segments);
  // An order that lost its first chunks before it had its last would never end.
  if (how == Reclaim::to_quota)
    install.fetcher().each_ordered([&](const Hash& hash) { worth.raise(hash, Worth::kNeeded); });
  for (const auto& [release, only_for_rollback] : kept.releases) {
    mark_lists(*release, store.reader(), worth);
    if (only_for_rollback && how != Reclaim::cheaply) continue;
    // What a plain install downloaded ahead is in its files now.
    if (plain && (only_for_rollback || release->ref() == state.current->ref)) continue;
    how == Reclaim::to_quota ? mark_files_by_use(install, *release, worth)
                             : mark_files(*release, store.reader(), worth);
  }
  const int64_t cutoff = how == Reclaim::to_quota ? worth.cutoff_to_free(size - quota) : Worth::kDead;
  const auto keep = [&](uint64_t head) { return worth.of(head) > cutoff; };
  for (const Store::Segment& segment : segments) {
    uint64_t live = 0;
    for (const Store::Held& chunk : segment.chunks) live += keep(chunk.head) ? chunk.length : 0;
    const bool pays = how == Reclaim::cheaply ? live <= segment.size / 4 * 3 : live < segment.size;
    if (pays && !stop.stop_requested()) store.rewrite(segment.number, keep);
  }
}

}  // namespace sprout::downloader
