#include "downloader/jobs/ahead.hpp"

#include "downloader/apply/local_chunks.hpp"
#include "downloader/apply/site.hpp"
#include "downloader/jobs/channel_check.hpp"
#include "downloader/jobs/sealed.hpp"
#include "downloader/upkeep/reclaim.hpp"

namespace sprout::downloader {
namespace {

// The store, with a plain install's files counting as chunks that are here.
class StoreBesideFiles final : public Shelf {
 public:
  explicit StoreBesideFiles(Install& install) : store_(install.store()) {
    const Site site = Site::of(install.paths());
    const PlacedFiles placed = load_placed(site.record()).value_or(PlacedFiles());
    const LocalChunks::Source source = files_.add_source(site, placed);
    for (size_t i = 0; i < placed.size(); ++i) files_.add(source, i, placed[i].chunks);
    files_.sort();
  }

  bool lacks(const Hash& hash) const override { return !store_.reader().has(hash) && !files_.has(short_hash(hash)); }
  void take(std::span<const CheckedChunk> chunks, uint64_t downloaded) override { store_.put(chunks, downloaded); }
  bool has_base(ShortHash hash) const override { return files_.has(hash); }
  bool append_bases(std::span<const ShortHash> hashes, Bytes& bases) const override {
    return files_.append_bases(hashes, bases);
  }

 private:
  Store& store_;
  LocalChunks files_;
};

}  // namespace

void use_sealed_download(Job& job, const ReleaseRef& next) {
  Install& install = job.install();
  const InstallState state = install.state();
  if (!state.sealed || !state.seal_key) return;
  const std::shared_ptr<OpenRelease> kept = obtain_release(job, next);  // so that its chunks do not pass for dead
  std::optional<StoreBesideFiles> files;
  open_sealed(job, *state.sealed, *state.seal_key,
              state.mode == InstallMode::plain ? &files.emplace(install) : nullptr);
  install.change_state([&](InstallState& changed) {
    if (changed.sealed != state.sealed) return;
    changed.sealed.reset();
    changed.seal_key.reset();
  });
}

void download_ahead(Job& job, const ReleaseRef& ref, Urgency urgency) {
  Install& install = job.install();
  const Rank rank{urgency, Priority::boot};
  ReleaseDownload steps(job, obtain_release(job, ref), rank);
  const bool sealed = steps.release().release().seal.has_value();
  if (sealed) {
    install.change_state([&](InstallState& state) {
      if (std::exchange(state.sealed, ref) != ref) state.seal_key.reset();
    });
  } else if (ref.release != current_release(install.paths(), install.state()).ref.release) {
    use_sealed_download(job, ref);
  }
  steps.fetch_patch();
  steps.fetch_trees();
  std::optional<StoreBesideFiles> files;
  Shelf* shelf = !sealed && install.state().mode == InstallMode::plain ? &files.emplace(install) : nullptr;
  const ReleaseDownload::Pick pick =
      sealed ? sealed_files_for(install.state(), steps) : steps.selected(files ? Depth::all : Depth::fill);
  if (const Cost cost = steps.cost(pick, shelf); cost.missing > 0) {
    if (urgency == Urgency::fill && !fits_quota(install, cost.disk)) return;
    steps.announce("Downloading ahead", cost.download, cost.disk);
    steps.fetch(pick, cost.lacking, urgency, shelf);
  }
  if (!files) steps.fetch(steps.staged(Stage::boot), rank);
  install.store().sync();
}

}  // namespace sprout::downloader
