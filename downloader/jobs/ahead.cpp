#include "downloader/jobs/ahead.hpp"

#include "downloader/apply/local_chunks.hpp"
#include "downloader/apply/site.hpp"
#include "downloader/jobs/channel_check.hpp"
#include "downloader/jobs/release_download.hpp"
#include "downloader/upkeep/reclaim.hpp"

namespace sprout::downloader {
namespace {

// The store, with a plain install's files counting as chunks that are here.
class StoreBesideFiles final : public Shelf {
 public:
  explicit StoreBesideFiles(Install& install) : store_(install.store()) {
    const Site site = Site::of(install.paths());
    for (const PlacedEntry& entry : load_placed(site.record()).value_or(PlacedFiles()).entries) {
      files_.add(site.at(entry.path), entry.chunks);
    }
    files_.sort();
  }

  bool lacks(const Hash& hash) const override { return !store_.reader().has(hash) && !files_.has(short_hash(hash)); }
  void take(const ChunkRef& chunk, ByteView bytes) override { store_.put(chunk, bytes); }
  bool has_base(ShortHash hash) const override { return files_.has(hash); }
  std::optional<Bytes> read_base(ShortHash hash) const override { return files_.read(hash); }

 private:
  Store& store_;
  LocalChunks files_;
};

}  // namespace

void download_ahead(Job& job, const ReleaseRef& ref, Urgency urgency) {
  Install& install = job.install();
  const Rank rank{urgency, Priority::boot};
  ReleaseDownload steps(job, obtain_release(job, ref), rank);
  steps.fetch_patch();
  steps.fetch_trees();
  std::optional<StoreBesideFiles> files;
  Shelf* shelf = install.state().mode == InstallMode::plain ? &files.emplace(install) : nullptr;
  const ReleaseDownload::Pick pick = steps.selected(files ? Depth::all : Depth::fill);
  if (const Cost cost = steps.cost(pick, shelf); cost.missing > 0) {
    if (urgency == Urgency::fill && !fits_quota(install, cost.disk)) return;
    steps.announce("Downloading ahead", cost.download, cost.disk);
    steps.fetch(pick, urgency, shelf);
  }
  if (!files) steps.fetch(steps.staged(Stage::boot), rank);
  install.store().sync();
}

}  // namespace sprout::downloader
