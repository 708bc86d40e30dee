#include "downloader/jobs/release_download.hpp"

#include "core/disk_space.hpp"
#include "core/format/ties.hpp"
#include "downloader/jobs/first_trees.hpp"
#include "downloader/jobs/sharing.hpp"
#include "downloader/plan/distinct_chunks.hpp"

namespace sprout::downloader {
namespace {

constexpr uint64_t kQuietBytes = 200'000;  // pages that are not worth a progress bar
constexpr std::chrono::seconds kUnmentionedOutage{5};

}  // namespace

ReleaseDownload::ReleaseDownload(Job& job, std::shared_ptr<OpenRelease> release, Rank rank)
    : ReleaseSteps(release->release(), release->layout()),
      job_(job),
      release_(std::move(release)),
      rank_(rank),
      store_(job.install().store().reader()) {}

void ReleaseDownload::show_progress(uint64_t more) const {
  if (!step_.empty()) job_.progress(step_, std::min(step_done_ + more, step_total_), step_total_);
}

void ReleaseDownload::unpack(const Order& order, const InstallerFile& file) {
  Fetcher& fetcher = job_.install().fetcher();
  for (const LocatedChunk& located : fetcher.sources(order).chunks) {
    job_.check_stop();
    const std::optional<Bytes> wire = file.find(located.location);
    if (!wire) continue;
    fetcher.accept(order, located, *wire);
    if (step_done_ / kQuietBytes != (step_done_ + wire->size()) / kQuietBytes) show_progress(wire->size());
    step_done_ += wire->size();
  }
}

void ReleaseDownload::run(Order order) {
  if (job_.carried() != nullptr) unpack(order, *job_.carried());
  share_packs_of(job_, *release_, order);
  uint64_t received = 0;
  Clock::time_point online = Clock::now();
  bool told = false;
  job_.install().fetcher().fetch(std::move(order), job_.stop(), [&](uint64_t bytes) {
    if (!job_.install().downloads().figures().offline) online = Clock::now();
    const bool waits = !step_.empty() && Clock::now() - online > kUnmentionedOutage;
    if (!std::exchange(told, waits) && waits) job_.tell("The server cannot be reached; trying again.");
    show_progress(received = bytes);
  });
  step_done_ += received;
}

void ReleaseDownload::fetch_pages(std::vector<LocatedChunk> pages) {
  run(release_->order_pages(std::move(pages), rank_));
}

void ReleaseDownload::fetch_page_deltas() {
  Order deltas = release_->order_pages({}, rank_);
  deltas.all_deltas = true;
  run(std::move(deltas));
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
  uint64_t received = 0;
  fetch_first_trees(job_, *release_, rank_, [&](uint64_t bytes) { show_progress(received = bytes); });
  step_done_ += received;
  ReleaseSteps::fetch_trees();
  step_.clear();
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
  for (const LocatedChunk& located : wanted.chunks) result.size += located.chunk.size;
  each_distinct(wanted.chunks, [&](const LocatedChunk& located) {
    if (store_.has(located.chunk.hash)) return;
    result.missing += located.chunk.size;
    result.disk += sizeof(RecordHeader) + located.chunk.size;
  });
  for (const LocatedChunk& located : sources.chunks) {
    if (stays_compressed(located))
      result.disk -= std::min<uint64_t>(result.disk, located.chunk.size - located.location.wire_size);
  }
  return result;
}

Cost ReleaseDownload::cost(const Pick& pick, Shelf* shelf) {
  Cost total;
  Counted counted = each_missing(pick, shelf, [&](std::vector<LocatedChunk> missing) {
    const Cost part = cost(std::move(missing), shelf);
    total.download += part.download;
    total.disk += part.disk;
  });
  total.size = counted.size;
  total.missing = counted.missing;
  total.lacking = std::move(counted.lacking);
  return total;
}

void ReleaseDownload::announce(const std::string& action, uint64_t download, uint64_t disk, const std::string& folder) {
  const Release& release = release_->release();
  const bool carried = job_.carried() != nullptr;
  job_.tell(fmt::format("{} {} {}: {} to {}, {} of disk space.", action, release.name, release.version,
                        format_size(download), carried ? "unpack" : "download", format_size(disk)));
  require_space(folder.empty() ? job_.install().paths().root() : folder, disk);
  std::tie(step_, step_done_, step_total_) = std::tuple(carried ? "Unpacking" : "Downloading", 0, download);
}

void ReleaseDownload::fetch_chunks(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf) {
  try {
    run(order(std::move(chunks), rank, shelf));
  } catch (const Error& error) {
    if (error.fault() != Fault::no_space || step_.empty()) throw;
    fail(Fault::no_space, "{}; free at least {} and run it again", error.what(),
         format_size(step_total_ - std::min(step_done_, step_total_)));
  }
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
  walk_bounded(release.release(), store.present_page_loader(), count, [] {});
  counted.size += release.release().bytes - std::min(listed, release.release().bytes);
  return counted;
}

}  // namespace sprout::downloader
