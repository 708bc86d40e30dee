#include <mutex>
#include <unordered_set>

#include "core/crypto/sha256_each.hpp"
#include "core/parallel.hpp"
#include "downloader/apply/engine_files.hpp"
#include "downloader/jobs/channel_check.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/real_files.hpp"
#include "downloader/jobs/switch_release.hpp"

#include "downloader/upkeep/reclaim.hpp"

// The jobs that check and tidy what is installed.
namespace sprout::downloader {
namespace {

// A reply is one message, which a large game's paths would not fit.
std::vector<std::string> first_of(const std::vector<std::string>& paths) {
  constexpr size_t kRoom = 1'000'000;
  std::vector<std::string> first;
  for (size_t size = 0; first.size() < paths.size() && size < kRoom; size += first.back().size() + 1) {
    first.push_back(paths[first.size()]);
  }
  if (first.size() < paths.size()) first.push_back(fmt::format("... and {} more", paths.size() - first.size()));
  return first;
}

// For a few chunks, as several are hashed in less time together.
std::vector<Store::Held> unsound_among(const StoreReader& reader, std::span<const Store::Held> chunks) {
  std::vector<Bytes> decoded(chunks.size());
  std::vector<std::optional<Hash>> names(chunks.size());
  for (size_t i = 0; i < chunks.size(); ++i) {
    const auto found = reader.at(chunks[i].place);
    if (!found || !found->record.is_intact() || found->record.header.hash.head() != chunks[i].head) continue;
    decoded[i].resize(found->record.header.size);
    if (decode_chunk(found->record.stored, decoded[i])) names[i] = found->record.header.hash;
  }
  const std::vector<Hash> hashes = sha256_each(std::vector<ByteView>(decoded.begin(), decoded.end()));
  std::vector<Store::Held> unsound;
  for (size_t i = 0; i < chunks.size(); ++i) {
    if (names[i] != hashes[i]) unsound.push_back(chunks[i]);
  }
  return unsound;
}

// Returns the heads of the chunks that it dropped.
std::unordered_set<uint64_t> drop_damaged_chunks(Job& job) {
  Store& store = job.install().store();
  const uint64_t total = store_size(job.install());
  uint64_t checked = 0;
  std::unordered_set<uint64_t> damaged;
  std::mutex mutex;
  for (const Store::Segment& segment : store.inventory()) {
    job.check_stop();
    constexpr size_t kAtOnce = 8;
    const auto check = [&](size_t i) {
      const std::span<const Store::Held> rest = std::span(segment.chunks).subspan(i * kAtOnce);
      for (const Store::Held& chunk : unsound_among(store.reader(), rest.first(std::min(kAtOnce, rest.size())))) {
        store.forget(chunk);
        const std::lock_guard lock(mutex);
        damaged.insert(chunk.head);
      }
    };
    parallel_in_runs((segment.chunks.size() + kAtOnce - 1) / kAtOnce, check);
    job.progress("Checking", checked += segment.size, total);
  }
  return damaged;
}

Json reclaim_job(Job& job, Reclaim how) {
  const auto size = [&](StorePart part) {
    return store_size(job.install(), part) + engine_files_size(job.install().paths());
  };
  // The index's log swells while chunks are moved, until sproutd ends.
  const uint64_t before = size(StorePart::segments);
  if (how == Reclaim::fully) sweep_engine_files(job.install().paths(), Sweep::all_unused);
  reclaim(job.install(), how, job.stop());
  const uint64_t after = size(StorePart::segments);
  return {{"freed", before - std::min(before, after)}, {"size", size(StorePart::all)}};
}

}  // namespace

Json repair_job(Job& job) {
  Install& install = job.install();
  finish_switch(job);
  const InstallState state = install.state();
  const InstalledRelease& current = current_release(install.paths(), state);
  const uint64_t downloaded = install.downloads().figures().downloaded;
  const std::unordered_set<uint64_t> damaged = drop_damaged_chunks(job);
  if (!damaged.empty()) {
    job.tell(fmt::format("Found {} damaged chunk{}, to be downloaded again.", damaged.size(),
                         damaged.size() == 1 ? "" : "s"));
  }
  ReleaseDownload steps(job, obtain_release(job, current.ref), kCommandRank);
  if (state.mode == InstallMode::store) {
    steps.fetch(steps.staged(Stage::boot), kCommandRank);
    if (current.complete || !damaged.empty()) steps.fetch_trees();
    if (current.complete) steps.fetch(steps.selected(Depth::fill), kCommandRank.urgency);
    if (!damaged.empty()) {
      steps.each_batch([](const Entry&) { return 0; },
                       [&](std::vector<LocatedChunk> chunks) {
                         std::erase_if(chunks, [&](const LocatedChunk& located) {
                           return !damaged.contains(located.chunk.hash.head());
                         });
                         steps.fetch(std::move(chunks), kCommandRank);
                       });
    }
  }
  const std::vector<std::string> mended = mend_real_files(job);
  install.store().sync();
  recount(install);
  return {{"damaged_chunks", damaged.size()},
          {"mended_files", first_of(mended)},
          {"mended_count", mended.size()},
          {"downloaded", install.downloads().figures().downloaded - downloaded}};
}

Json clean_job(Job& job) {
  recount(job.install());
  return reclaim_job(job, Reclaim::fully);
}

Json quota_job(Job& job) { return reclaim_job(job, Reclaim::to_quota); }

Json uninstall_job(Job& job) {
  Install& install = job.install();
  finish_switch(job);
  const auto changing = job.lock_changes();
  return {{"kept", first_of(remove_real_files(install.paths()))}};
}

}  // namespace sprout::downloader
