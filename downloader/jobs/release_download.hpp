#pragma once

#include "downloader/jobs/job.hpp"
#include "downloader/plan/selection.hpp"

namespace sprout::downloader {

// A player who waits at a command comes before background fill, and after a running game.
inline constexpr Rank kCommandRank{Urgency::predicted, Priority::boot};

// What getting some chunks would take.
struct Cost {
  uint64_t size = 0;      // of the chunks, decoded
  uint64_t missing = 0;   // how much of that is not here
  uint64_t download = 0;  // on the wire
  uint64_t disk = 0;      // in the store
};

// A job's steps in downloading one release. Memory stays bounded, however large the release is.
class ReleaseDownload {
 public:
  // Which level of a file to take, if any.
  using Pick = std::function<std::optional<size_t>(const Entry&)>;

  // `rank` is that of the pages, and of chunks where none is given.
  ReleaseDownload(Job& job, std::shared_ptr<OpenRelease> release, Rank rank);

  const OpenRelease& release() const { return *release_; }
  // Fetches a page that is not here.
  PageLoader loader();

  // Gets the tables of the patches from releases that this install has, so that what follows can use their deltas.
  void fetch_patch();
  // The whole manifest and index.
  void fetch_trees();
  // The chunks of a stage, with the pages that lead to them fetched. Stand-ins for files that are here are left out.
  std::vector<LocatedChunk> staged(Stage stage);
  // The picked files' chunks, some thousands at a time. Call fetch_trees first, or pages come one by one.
  void each_batch(const Pick& pick, const std::function<void(std::vector<LocatedChunk>)>& visit);
  // Real files at this depth, by the player's choice of tags.
  Pick selected(Depth depth) const;

  // With a shelf, chunks go there rather than into the store.
  Cost cost(std::vector<LocatedChunk> chunks, Shelf* shelf = nullptr);
  Cost cost(const Pick& pick, Shelf* shelf = nullptr);
  // Says the bytes and the disk space, refuses if there is too little, and starts showing progress towards them.
  // The space is needed in `folder`, or else in the install.
  void announce(const std::string& action, uint64_t download, uint64_t disk, const std::string& folder = {});
  void fetch(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf = nullptr);
  // One priority after another.
  void fetch(const Pick& pick, Urgency urgency, Shelf* shelf = nullptr);

 private:
  void fetch_pages(std::vector<LocatedChunk> pages);
  void run(Order order);
  Order order(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf);
  void each_missing(const Pick& pick, Shelf* shelf, Cost& counted,
                    const std::function<void(std::vector<LocatedChunk>)>& visit);

  Job& job_;
  std::shared_ptr<OpenRelease> release_;
  Rank rank_;
  const StoreReader& store_;
  std::string step_;
  uint64_t step_done_ = 0;
  uint64_t step_total_ = 0;
};

// Throws, with the bytes needed, unless the folder has this much room.
void require_space(const std::string& folder, uint64_t disk);
// How much of a complete install of the release is here, with no use of the network.
Install::Completion count_present(Install& install, const OpenRelease& release, Depth depth = Depth::fill);
// Whether all of the real file is in the store.
bool is_present(const StoreReader& store, const Manifest& manifest, const Entry& entry);

}  // namespace sprout::downloader
