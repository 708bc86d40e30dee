#pragma once

#include "downloader/jobs/job.hpp"
#include "downloader/plan/release_steps.hpp"

namespace sprout::downloader {

// What getting some chunks would take.
struct Cost {
  uint64_t size = 0;      // of the chunks, decoded
  uint64_t missing = 0;   // how much of that is not here
  uint64_t download = 0;  // on the wire
  uint64_t disk = 0;      // in the store
  Lacking lacking;        // only for a Pick
};

// A job's steps in downloading one release into the install, with their cost and progress.
class ReleaseDownload final : public ReleaseSteps {
 public:
  // `rank` is that of the pages, and of chunks where none is given.
  ReleaseDownload(Job& job, std::shared_ptr<OpenRelease> release, Rank rank);

  const OpenRelease& release() const { return *release_; }
  // For lists that are too long for memory.
  std::string scratch_folder() const { return job_.install().paths().own(); }

  // Gets the tables of the patches from releases that this install has, so that what follows can use their deltas.
  void fetch_patch();
  void fetch_trees() override;

  // With a shelf, chunks go there rather than into the store.
  Order order(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf);
  Cost cost(std::vector<LocatedChunk> chunks, Shelf* shelf = nullptr);
  Cost cost(const Pick& pick, Shelf* shelf = nullptr);
  // Says the bytes and the disk space, refuses if there is too little, and starts showing progress towards them.
  // The space is needed in `folder`, or else in the install.
  void announce(const std::string& action, uint64_t download, uint64_t disk, const std::string& folder = {});

 private:
  Settings settings() const override { return load_settings(job_.install().paths()); }
  bool has(const Hash& chunk) const override { return store_.has(chunk); }
  Bytes read_page(const LocatedChunk& page) const override { return store_.page_loader()(page); }
  void fetch_pages(std::vector<LocatedChunk> pages) override;
  void fetch_chunks(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf) override;
  void fetch_page_deltas() override;
  void check_stop() const override { job_.check_stop(); }

  void run(Order order);
  void unpack(const Order& order, const InstallerFile& file);
  void show_progress(uint64_t more) const;

  Job& job_;
  std::shared_ptr<OpenRelease> release_;
  Rank rank_;
  const StoreReader& store_;
  std::string step_;
  uint64_t step_done_ = 0;
  uint64_t step_total_ = 0;
};

// How much of a complete install of the release is here, with no use of the network.
Install::Completion count_present(Install& install, const OpenRelease& release, Depth depth = Depth::fill);

}  // namespace sprout::downloader
