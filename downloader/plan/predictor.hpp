#pragma once

#include <deque>
#include <unordered_map>

#include "core/format/scenes.hpp"
#include "downloader/plan/miss_plan.hpp"
#include "downloader/plan/selection.hpp"
#include "downloader/schedule/scheduler.hpp"

namespace sprout::downloader {

// Fetches what a game is likely to read after a miss: the rest of the scene that the miss is a cue for, or where the
// traces know nothing, a few small files beside it. A subclass says what is here and does the fetching, for real in
// sproutd and on a model in `sprout-ops simulate`.
class Predictor {
 public:
  // All must outlive this. The trees throw PageMissing for what is not here.
  Predictor(const Release& release, const Layout& layout, const Manifest& manifest, const PackIndex& index)
      : release_(release), layout_(layout), manifest_(manifest), index_(index) {}
  virtual ~Predictor() = default;

  // For each of a client's requests, once the request itself is under way. It never waits.
  void follow(const ipc::Request& request);

 protected:
  using Done = std::function<void(bool arrived)>;

  virtual const Settings& settings() = 0;
  virtual bool has(const Hash& chunk) const = 0;
  // Throws PageMissing for a page that is not here.
  virtual Bytes read_page(const LocatedChunk& page) const = 0;
  // The line's, in bytes a second, as far as it is known.
  virtual uint64_t rate() const = 0;
  // `done` is called on the thread that calls follow(), unless this object is gone by then.
  virtual void start(std::vector<LocatedChunk> chunks, bool of_pages, Rank rank, Done done) = 0;

 private:
  enum class Basis : uint8_t { scene, guess };
  struct Miss {
    const ipc::Request& request;
    Entry entry;
    Selection selection;
    std::vector<LocatedChunk> chunks;  // that a blocked reader waits for
  };

  // Misses that follow each other in one file.
  struct Run {
    std::string path;
    Range range;          // from the last miss to the end of what is asked for
    uint64_t excess = 0;  // the most that came beyond it, as chunks come whole
    size_t misses = 0;
  };

  void predict(const ipc::Request& request);
  void learn_detail(const Miss& miss);
  void follow_scene(const Miss& miss, ScenePlace place);
  void guess(const Miss& miss);
  std::optional<Range> read_on(const Miss& miss, uint64_t budget);
  bool is_among_siblings(const std::string& path);
  size_t level_of(const Entry& entry) const { return takes_real_ ? 0 : entry.level_count - 1; }
  std::vector<LocatedChunk> lacking(const Manifest& manifest, const PackIndex& index, const Entry& entry,
                                    std::span<const Range> ranges) const;
  void foresee(const Miss& miss, std::vector<LocatedChunk> chunks, Basis basis);
  void retry_with(std::vector<LocatedChunk> pages, const ipc::Request& request);

  const Release& release_;
  const Layout& layout_;
  const Manifest& manifest_;
  const PackIndex& index_;
  bool takes_real_ = false;                   // the game waits for real files where it could have stand-ins
  std::unordered_map<Hash, Basis> foreseen_;  // on their way
  uint64_t guessed_bytes_ = 0;                // on their way
  std::map<size_t, size_t> followed_;         // the step from which all of a scene was asked for
  std::deque<Run> runs_;                      // the latest
  std::deque<std::string> missed_;            // the latest files that the traces did not foresee
};

}  // namespace sprout::downloader
