#include "downloader/jobs/release_download.hpp"

#include <unordered_set>

#include "core/os/file.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kBatchEntries = 50'000;
constexpr uint64_t kQuietBytes = 200'000;  // pages that are not worth a progress bar

// Visits every entry, with a new Manifest now and then so that the pages read so far are freed. `visit` returns false
// to get the same entry again from a new one.
void walk_bounded(const OpenRelease& release, const PageLoader& loader,
                  const std::function<bool(const Manifest&, const Entry&)>& visit, const std::function<void()>& pause) {
  for (std::optional<Bytes> from = Bytes(); from;) {
    {
      const Manifest manifest = release.manifest(loader);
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

}  // namespace

ReleaseDownload::ReleaseDownload(Job& job, std::shared_ptr<OpenRelease> release, Rank rank)
    : job_(job), release_(std::move(release)), rank_(rank), store_(job.install().store().reader()) {}

void ReleaseDownload::run(Order order) {
  uint64_t received = 0;
  job_.install().fetcher().fetch(std::move(order), job_.stop(), [&](uint64_t bytes) {
    received = bytes;
    if (!step_.empty()) job_.progress(step_, std::min(step_done_ + bytes, step_total_), step_total_);
  });
  step_done_ += received;
}

void ReleaseDownload::fetch_pages(std::vector<LocatedChunk> pages) {
  run(release_->order_pages(std::move(pages), rank_));
}

PageLoader ReleaseDownload::loader() {
  return [this](const LocatedChunk& page) {
    if (std::optional<Bytes> bytes = store_.read(page.chunk)) return std::move(*bytes);
    fetch_pages({page});
    return store_.page_loader()(page);
  };
}

void ReleaseDownload::fetch_patch() {
  const InstallState state = job_.install().state();
  const std::vector<PatchRef>& patches = release_->layout().patches;
  std::vector<LocatedChunk> tables;
  for (const auto* held : {&state.current, &state.fallback, &state.previous}) {
    const auto patch =
        *held ? std::ranges::find(patches, (*held)->ref.release, &PatchRef::from_release) : patches.end();
    if (patch == patches.end()) continue;
    tables.insert(tables.end(), patch->page_tables.begin(), patch->page_tables.end());
    tables.insert(tables.end(), patch->chunk_tables.begin(), patch->chunk_tables.end());
    // Of a release that is only partly here some bases are missing, which an older one's patch may not need.
    if ((*held)->complete) break;
  }
  fetch_pages(std::move(tables));
}

void ReleaseDownload::fetch_trees() {
  const uint64_t size = release_->release().manifest.wire_size + release_->layout().index.wire_size;
  if (size > kQuietBytes && rank_.urgency != Urgency::fill) {
    std::tie(step_, step_done_, step_total_) = std::tuple("Getting the list of files", 0, size);
  }
  // Level by level, each page alone would look cheaper than the delta that rebuilds them all.
  Order deltas = release_->order_pages({}, rank_);
  deltas.all_deltas = true;
  run(std::move(deltas));
  const auto fetch_level = [&](const std::vector<LocatedChunk>& pages) { fetch_pages(pages); };
  release_->manifest(loader()).tree().each_level("", fetch_level);
  release_->index(loader()).tree().each_level("", fetch_level);
  step_.clear();
}

std::vector<LocatedChunk> ReleaseDownload::staged(Stage stage) {
  release_->index(loader()).tree().each_level(PackIndex::staged_prefix(stage),
                                              [&](const std::vector<LocatedChunk>& pages) { fetch_pages(pages); });
  // Each pass notes every page that it lacks, so that they come in one go for each level of the trees.
  std::vector<LocatedChunk> lacking;
  const PageLoader noting = [&](const LocatedChunk& page) {
    std::optional<Bytes> bytes = store_.read(page.chunk);
    if (!bytes && (lacking.empty() || lacking.back() != page)) lacking.push_back(page);
    return std::move(bytes).value_or(Bytes());
  };
  const Manifest manifest = release_->manifest(noting);
  const PackIndex index = release_->index(noting);
  std::vector<LocatedChunk> chunks;
  const auto add = [&](const StagedItem& item) {
    const std::optional<Entry> entry = manifest.resolve(item.path);
    if (entry && item.use == Use::list) manifest.list(entry->path(), [](const Entry&) {});
    if (!entry || item.level >= entry->level_count || (item.level > 0 && is_present(store_, manifest, *entry))) return;
    for (const Range& range : item.ranges) index.locate(manifest, *entry, item.level, range, chunks);
  };
  while (true) {
    index.each_staged(stage, [&](const StagedItem& item) {
      try {
        add(item);
      } catch (const Error&) {
        if (lacking.empty()) throw;
      }
    });
    if (lacking.empty()) return chunks;
    chunks.clear();
    fetch_pages(std::exchange(lacking, {}));
  }
}

void ReleaseDownload::each_batch(const Pick& pick, const std::function<void(std::vector<LocatedChunk>)>& visit) {
  std::vector<LocatedChunk> batch;
  std::unique_ptr<const PackIndex> index;
  uint64_t offset = 0;
  const auto add = [&](const Manifest& manifest, const Entry& entry) {
    const std::optional<size_t> level = entry.kind == os::FileKind::file ? pick(entry) : std::nullopt;
    while (level && offset < entry.levels[*level].size) {
      if (batch.size() >= kBatchChunks) return false;
      if (!index) index = std::make_unique<const PackIndex>(release_->layout().index, loader());
      const size_t first = batch.size();
      index->locate(manifest, entry, *level, {offset, offset + kSliceSize}, batch);
      for (size_t i = first; i < batch.size(); ++i) offset += batch[i].chunk.size;
    }
    offset = 0;
    return true;
  };
  walk_bounded(*release_, loader(), add, [&] {
    job_.check_stop();
    index.reset();
    visit(std::exchange(batch, {}));
  });
}

ReleaseDownload::Pick ReleaseDownload::selected(Depth depth) const {
  return [depth, selection = Selection(release_->release(), load_settings(job_.install().paths()))](
             const Entry& entry) { return selection.includes(entry, depth) ? std::optional<size_t>(0) : std::nullopt; };
}

// Gathers the missing chunks across batches, so that an update's few scattered ones are planned together.
void ReleaseDownload::each_missing(const Pick& pick, Shelf* shelf, Cost& counted,
                                   const std::function<void(std::vector<LocatedChunk>)>& visit) {
  std::vector<LocatedChunk> missing;
  each_batch(pick, [&](const std::vector<LocatedChunk>& batch) {
    for (const LocatedChunk& located : batch) {
      const bool here = shelf != nullptr ? !shelf->lacks(located.chunk.hash) : store_.has(located.chunk.hash);
      if (!here) missing.push_back(located);
      counted.size += located.chunk.size;
      counted.missing += here ? 0 : located.chunk.size;
    }
    if (missing.size() >= kBatchChunks) visit(std::exchange(missing, {}));
  });
  if (!missing.empty()) visit(std::move(missing));
}

Order ReleaseDownload::order(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf) {
  fetch_pages(release_->layout().dictionaries);
  Order result = release_->order_chunks(std::move(chunks), rank);
  result.shelf = shelf;
  return result;
}

Cost ReleaseDownload::cost(std::vector<LocatedChunk> chunks, Shelf* shelf) {
  const Order wanted = order(std::move(chunks), {}, shelf);
  const Sources sources = job_.install().fetcher().sources(wanted);
  Cost result{.download = sources.wire_size()};
  std::unordered_set<Hash> seen;
  for (const LocatedChunk& located : wanted.chunks) {
    result.size += located.chunk.size;
    if (store_.has(located.chunk.hash) || !seen.insert(located.chunk.hash).second) continue;
    result.missing += located.chunk.size;
    result.disk += sizeof(RecordHeader) + located.chunk.size;
  }
  for (const LocatedChunk& located : sources.chunks) {
    if (stays_compressed(located))
      result.disk -= std::min<uint64_t>(result.disk, located.chunk.size - located.location.wire_size);
  }
  return result;
}

Cost ReleaseDownload::cost(const Pick& pick, Shelf* shelf) {
  Cost total;
  each_missing(pick, shelf, total, [&](std::vector<LocatedChunk> missing) {
    const Cost part = cost(std::move(missing), shelf);
    total.download += part.download;
    total.disk += part.disk;
  });
  return total;
}

void ReleaseDownload::announce(const std::string& action, uint64_t download, uint64_t disk, const std::string& folder) {
  const Release& release = release_->release();
  job_.tell(fmt::format("{} {} {}: {} to download, {} of disk space.", action, release.name, release.version,
                        format_size(download), format_size(disk)));
  require_space(folder.empty() ? job_.install().paths().root() : folder, disk);
  std::tie(step_, step_done_, step_total_) = std::tuple("Downloading", 0, download);
}

void ReleaseDownload::fetch(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf) {
  try {
    if (!chunks.empty()) run(order(std::move(chunks), rank, shelf));
  } catch (const Error& error) {
    if (error.fault() != Fault::no_space || step_.empty()) throw;
    fail(Fault::no_space, "{}; free at least {} and run it again", error.what(),
         format_size(step_total_ - std::min(step_done_, step_total_)));
  }
}

void ReleaseDownload::fetch(const Pick& pick, Urgency urgency, Shelf* shelf) {
  std::set<Priority> left = {Priority::boot};  // the first pass finds out which others there are
  while (!left.empty()) {
    const Priority priority = *left.begin();
    Cost unused;
    each_missing(
        [&](const Entry& entry) {
          if (entry.priority > priority) left.insert(entry.priority);
          return entry.priority == priority ? pick(entry) : std::nullopt;
        },
        shelf, unused,
        [&](std::vector<LocatedChunk> missing) {
          fetch(std::move(missing), {urgency, priority}, shelf);
        });
    left.erase(priority);
  }
}

void require_space(const std::string& folder, uint64_t disk) {
  if (const uint64_t room = os::free_space(folder); disk > room) {
    fail(Fault::no_space, "this needs {} of disk space, but {} has {} free; free {} more and run it again",
         format_size(disk), folder, format_size(room), format_size(disk - room));
  }
}

bool is_present(const StoreReader& store, const Manifest& manifest, const Entry& entry) {
  bool present = true;
  manifest.each_chunk(entry, 0, kWholeFile, [&](uint64_t, const ChunkRef& chunk) { present &= store.has(chunk.hash); });
  return present;
}

Install::Completion count_present(Install& install, const OpenRelease& release, Depth depth) {
  const StoreReader& store = install.store().reader();
  const Selection selection(release.release(), load_settings(install.paths()));
  Install::Completion counted;
  uint64_t listed = 0;
  const auto count = [&](const Manifest& manifest, const Entry& entry) {
    listed += entry.size();
    if (entry.kind != os::FileKind::file || !selection.includes(entry, depth)) return true;
    counted.size += entry.size();
    try {
      manifest.each_chunk(entry, 0, kWholeFile, [&](uint64_t, const ChunkRef& chunk) {
        counted.present += store.has(chunk.hash) ? chunk.size : 0;
      });
    } catch (const Error&) {  // the rest of its chunk list is not here
    }
    return true;
  };
  walk_bounded(release, store.present_page_loader(), count, [] {});
  counted.size += release.release().bytes - std::min(listed, release.release().bytes);
  return counted;
}

}  // namespace sprout::downloader
