#pragma once

#include <set>

#include "core/format/pack_index.hpp"
#include "downloader/plan/selection.hpp"
#include "downloader/plan/shelf.hpp"
#include "downloader/schedule/scheduler.hpp"

namespace sprout::downloader {

// A long file's chunks are listed this many bytes at a time, and ordered some thousands at a time, to bound memory.
inline constexpr uint64_t kSliceSize = 128'000'000;
inline constexpr size_t kBatchChunks = 32'000;

// A player who waits at a command comes before background fill, and after a running game.
inline constexpr Rank kCommandRank{Urgency::predicted, Priority::boot};
// Of the pages that background fill needs.
inline constexpr Rank kFillPagesRank{Urgency::fill, Priority::boot};

// What a count found to be missing, which spares the fetch a search.
struct Lacking {
  std::set<Priority> priorities;                    // of the files, and perhaps others
  std::optional<std::vector<LocatedChunk>> chunks;  // if they are few, and of one priority
};

// What is fetched of one release, and in which order. A subclass says what is here and does the fetching, for real in
// sproutd and on a model in `sprout-ops simulate`. Memory stays bounded, however large the release is.
class ReleaseSteps {
 public:
  // Which level of a file to take, if any.
  using Pick = std::function<std::optional<size_t>(const Entry&)>;

  // Both must outlive this.
  ReleaseSteps(const Release& release, const Layout& layout) : document_(release), layout_(layout) {}
  virtual ~ReleaseSteps() = default;

  // Fetches a page that is not here.
  PageLoader loader();
  // The whole manifest and index.
  virtual void fetch_trees();
  // What they hold of a folder and all below it.
  void fetch_trees_below(std::string_view folder);
  // The chunks of a stage, with the pages that lead to them fetched. Stand-ins for files that are here are left out.
  std::vector<LocatedChunk> staged(Stage stage);
  // The chunks that play waits for, with the pages that it waits for fetched.
  std::vector<LocatedChunk> boot_set();
  // The picked files' chunks, some thousands at a time. Call fetch_trees first, or pages come one by one.
  void each_batch(const Pick& pick, const std::function<void(std::vector<LocatedChunk>)>& visit);
  // Real files at this depth, by the player's choice of tags.
  Pick selected(Depth depth) const;
  // Whether all of this level of the file is here.
  bool is_present(const Manifest& manifest, const Entry& entry, size_t level = 0) const;

  // With a shelf, chunks go there rather than into the store.
  void fetch(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf = nullptr);
  // One priority after another.
  void fetch(const Pick& pick, Urgency urgency, Shelf* shelf = nullptr);
  void fetch(const Pick& pick, Lacking lacking, Urgency urgency, Shelf* shelf = nullptr);
  // Background fill: what is predicted, the stand-ins, and then the real files if `fits` allows them.
  void fill(FillPolicy policy, const std::function<bool(const Pick&)>& fits);

 protected:
  struct Counted {
    uint64_t size = 0;
    uint64_t missing = 0;
    Lacking lacking;
  };
  Counted each_missing(const Pick& pick, Shelf* shelf, const std::function<void(std::vector<LocatedChunk>)>& visit);

  virtual Settings settings() const = 0;
  virtual bool has(const Hash& chunk) const = 0;
  // Throws PageMissing for a page that is not here.
  virtual Bytes read_page(const LocatedChunk& page) const = 0;
  // These return once all is here. What is here already costs nothing.
  virtual void fetch_pages(std::vector<LocatedChunk> pages) = 0;
  virtual void fetch_chunks(std::vector<LocatedChunk> chunks, Rank rank, Shelf* shelf) = 0;
  // Takes every usable delta that rebuilds a missing page.
  virtual void fetch_page_deltas() = 0;
  // Called now and then in long walks; throws to end them.
  virtual void check_stop() const {}

 private:
  struct Branch {
    const TreeRoot* root;
    Bytes prefix;
  };
  void fetch_branches(std::vector<Branch> unfinished);
  std::optional<Bytes> page_if_here(const LocatedChunk& page) const;
  using Skip = std::function<bool(const Manifest&, const Entry&, size_t level)>;
  // `skip` is asked once for each picked file.
  void each_batch(const Pick& pick, const Skip& skip, const std::function<void(std::vector<LocatedChunk>)>& visit);
  void fetch_priority(const Pick& pick, Rank rank, Shelf* shelf);
  void fill_stand_ins();

  const Release& document_;
  const Layout& layout_;
};

// Visits every entry, with a new Manifest now and then so that the pages read so far are freed. `visit` returns false
// to get the same entry again from a new one.
void walk_bounded(const Release& release, const PageLoader& loader,
                  const std::function<bool(const Manifest&, const Entry&)>& visit, const std::function<void()>& pause);

}  // namespace sprout::downloader
