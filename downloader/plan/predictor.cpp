#include "downloader/plan/predictor.hpp"

#include <algorithm>

#include "core/path.hpp"
#include "downloader/plan/noting_trees.hpp"
#include "downloader/plan/release_steps.hpp"

namespace sprout::downloader {
namespace {

constexpr Rank kForeseenRank{Urgency::foreseen, Priority::normal};
// A game that goes from one blocked read to the next would leave no time for pages of a lower rank.
constexpr Rank kForeseeingPagesRank{Urgency::blocked, Priority::low};
constexpr Rank kSceneRank{Urgency::predicted, Priority::boot};

// So much of a scene goes before what the game asks for, which is the most that a wrong prediction can cost it.
constexpr uint64_t kForeseenSeconds = 10;
constexpr uint64_t kLeastForeseen = 1'000'000;

// A guess takes about half a second of the line. The measured rate counts round trips, so right guesses raise it.
constexpr uint64_t kLeastGuess = 32'000;
constexpr uint64_t kLargestGuess = 8'000'000;
constexpr uint64_t kOpenGuesses = 3;
constexpr size_t kMissesKept = 8;
constexpr size_t kMissesInARun = 3;
constexpr size_t kMaxSiblingsSeen = 2'000;

uint64_t wire_size(std::span<const LocatedChunk> chunks) {
  uint64_t size = 0;
  for (const LocatedChunk& located : chunks) size += located.location.wire_size;
  return size;
}

// The rest of the entry's folder by name, and then its beginning, until `visit` returns false.
void each_sibling(const Manifest& manifest, const Entry& entry, const std::function<bool(const Entry&)>& visit) {
  const ByteView folder = entry.key.substr(0, entry.key.find('\0') + 1);
  size_t seen = 0;
  bool more = true;
  const auto take = [&](const Entry& other) {
    more = ++seen <= kMaxSiblingsSeen && (other.key == entry.key || visit(other));
    return more;
  };
  manifest.walk([&](const Entry& other) { return other.key.starts_with(folder) && take(other); }, entry.key);
  if (more) manifest.walk([&](const Entry& other) { return other.key < entry.key && take(other); }, folder);
}

}  // namespace

void Predictor::follow(const ipc::Request& request) {
  if (!request.in_play || request.kind != ipc::Request::Kind::range) return;
  if (request.urgency != Urgency::blocked && !layout_.traced) return;
  if (settings().fill_now() == FillPolicy::off) return;
  try {
    predict(request);
  } catch (const PageMissing& missing) {
    retry_with({missing.page()}, request);
  }
}

void Predictor::predict(const ipc::Request& request) {
  const std::optional<Entry> entry = manifest_.find(request.text);
  if (!entry || request.level >= entry->level_count) return;
  Miss miss{request, *entry, Selection(release_, settings())};
  const bool blocked = request.urgency == Urgency::blocked;
  if (blocked) {
    index_.locate(manifest_, *entry, request.level,
                  {request.range.begin, std::min(request.range.end, request.range.begin + kSliceSize)}, miss.chunks);
    std::erase_if(miss.chunks, [&](const LocatedChunk& located) { return has(located.chunk.hash); });
    const auto is_in_scene = [&](const LocatedChunk& located) {
      const auto found = foreseen_.find(located.chunk.hash);
      return found != foreseen_.end() && found->second == Basis::scene;
    };
    if (!miss.chunks.empty() && std::ranges::all_of(miss.chunks, is_in_scene)) return;
    learn_detail(miss);
  }
  const Range range = request.level > 0 || request.with_ties ? kWholeFile : request.range;
  const std::optional<ScenePlace> cue = layout_.traced ? find_cue(index_.tree(), entry->path(), range) : std::nullopt;
  if (cue) follow_scene(miss, *cue);
  if (!cue && blocked) guess(miss);
}

// A reader that takes stand-ins still waits for a real file of which less is left than its stand-in's size.
void Predictor::learn_detail(const Miss& miss) {
  const Entry& entry = miss.entry;
  if (miss.request.level > 0) takes_real_ = false;
  if (miss.request.level > 0 || entry.level_count == 1 || takes_real_) return;
  uint64_t left = 0;
  manifest_.each_chunk(entry, 0, {0, kSliceSize},
                       [&](uint64_t, const ChunkRef& chunk) { left += has(chunk.hash) ? 0 : chunk.size; });
  takes_real_ = left > entry.levels.at(entry.level_count - 1).size;
}

// What the game lacks in order to read these ranges of the real file, or else its stand-in.
std::vector<LocatedChunk> Predictor::lacking(const Manifest& manifest, const PackIndex& index, const Entry& entry,
                                             std::span<const Range> ranges) const {
  std::vector<LocatedChunk> chunks;
  const size_t level = level_of(entry);
  const auto is_here = [&](const Hash& chunk) { return has(chunk); };
  if (has_finer(manifest, is_here, entry, level)) return chunks;
  for (const Range range : level > 0 ? std::span(&kWholeFile, 1) : ranges) {
    if (chunks.size() >= kBatchChunks) break;
    index.locate(manifest, entry, level, {range.begin, std::min(range.end, range.begin + kSliceSize)}, chunks);
  }
  std::erase_if(chunks, [&](const LocatedChunk& located) { return has(located.chunk.hash); });
  return chunks;
}

void Predictor::follow_scene(const Miss& miss, ScenePlace place) {
  const bool blocked = miss.request.urgency == Urgency::blocked;
  const auto known = followed_.find(place.scene);
  const bool is_new = known == followed_.end() || place.step < known->second;
  if (!is_new && !blocked) return;

  NotingTrees trees(release_, layout_, [this](const LocatedChunk& page) { return read_page(page); });
  std::vector<LocatedChunk> chunks;
  for (const SceneStep& step : steps_from(trees.index().tree(), place)) {
    if (chunks.size() >= kBatchChunks) break;
    trees.attempt([&] {
      const std::optional<Entry> entry = trees.manifest().find(step.path);
      if (!entry || entry->kind != os::FileKind::file) return;
      // The trace may have been played in a language that this player does not have.
      if (entry->tags != miss.entry.tags && !miss.selection.includes(*entry, Depth::all)) return;
      std::ranges::copy(lacking(trees.manifest(), trees.index(), *entry, step.ranges), std::back_inserter(chunks));
    });
  }
  if (auto pages = trees.take_lacking(); !pages.empty()) return retry_with(std::move(pages), miss.request);

  if (blocked) {
    const uint64_t most = std::max(kLeastForeseen, rate() * kForeseenSeconds);
    auto end = chunks.begin();
    for (uint64_t size = 0; end != chunks.end() && size < most; ++end) size += end->location.wire_size;
    foresee(miss, {chunks.begin(), end}, Basis::scene);
  }
  if (!is_new) return;
  followed_[place.scene] = place.step;
  start(std::move(chunks), false, kSceneRank, [this, place](bool arrived) {
    if (!arrived) followed_.erase(place.scene);
  });
}

// Whether another file of its folder was missed a moment ago.
bool Predictor::is_among_siblings(const std::string& path) {
  if (std::ranges::find(missed_, path) == missed_.end()) missed_.push_back(path);
  if (missed_.size() > kMissesKept) missed_.pop_front();
  return std::ranges::any_of(
      missed_, [&](const std::string& other) { return other != path && parent_of(other) == parent_of(path); });
}

// What to guess of the file itself. One that is read from its start, or through several misses, is mostly read on.
std::optional<Range> Predictor::read_on(const Miss& miss, uint64_t budget) {
  const Range read = miss.request.range;
  const auto leads_here = [&](const Run& run) {
    return run.path == miss.request.text && run.range.begin <= read.begin && read.begin <= run.range.end + run.excess;
  };
  auto run = std::ranges::find_if(runs_, leads_here);
  if (run == runs_.end()) {
    if (runs_.size() == kMissesKept) runs_.pop_front();
    run = runs_.insert(runs_.end(), {miss.request.text, read, 0, read.begin == 0 ? kMissesInARun : 0});
  }
  const uint64_t asked = std::max(run->range.end, read.end);
  const bool is_stocked = run->range.end > read.begin + budget && run->range != read;
  run->range = {read.begin, std::min(asked, miss.entry.size())};
  for (const LocatedChunk& located : miss.chunks) run->excess = std::max<uint64_t>(run->excess, located.chunk.size);
  if (++run->misses < kMissesInARun || is_stocked) return std::nullopt;
  const Range ahead{read.begin, read.begin + 2 * budget};
  run->range.end = std::max(run->range.end, ahead.end);
  return ahead;
}

// Of a file's siblings only small ones are worth a guess, as a large one's round trip is little beside its bytes.
// Wrong guesses stay open while the game's own reads fill the line, and that stops further ones.
void Predictor::guess(const Miss& miss) {
  const bool in_sequence = is_among_siblings(miss.entry.path());
  const uint64_t budget = std::clamp(rate() / 2, kLeastGuess, kLargestGuess);
  if (guessed_bytes_ >= kOpenGuesses * budget) return;
  std::vector<LocatedChunk> chunks;
  uint64_t size = 0;
  const auto take = [&](const std::vector<LocatedChunk>& more) {
    for (const LocatedChunk& located : more) {
      if (foreseen_.contains(located.chunk.hash) || std::ranges::count(miss.chunks, located) > 0) continue;
      chunks.push_back(located);
      size += located.location.wire_size;
    }
    return size < budget;
  };
  const auto is_small = [&](const Entry& file, size_t level) { return file.levels.at(level).size <= 2 * budget; };
  const auto add = [&](const Entry& file) {
    const bool alike = file.tags == miss.entry.tags && file.priority == miss.entry.priority;
    if (file.kind != os::FileKind::file || !is_small(file, level_of(file))) return true;
    if (!alike && !miss.selection.includes(file, Depth::fill)) return true;
    return take(lacking(manifest_, index_, file, std::span(&kWholeFile, 1)));
  };
  if (const std::optional<Range> ahead = read_on(miss, budget))
    take(lacking(manifest_, index_, miss.entry, std::span(&*ahead, 1)));
  try {
    if (in_sequence && is_small(miss.entry, miss.request.level)) each_sibling(manifest_, miss.entry, add);
  } catch (const PageMissing&) {
    if (chunks.empty()) throw;
  }
  foresee(miss, std::move(chunks), Basis::guess);
}

void Predictor::foresee(const Miss& miss, std::vector<LocatedChunk> chunks, Basis basis) {
  if (chunks.empty()) return;
  const uint64_t guessed = basis == Basis::guess ? wire_size(chunks) : 0;
  guessed_bytes_ += guessed;
  std::vector<Hash> hashes;
  hashes.reserve(chunks.size());
  for (const LocatedChunk& located : chunks) {
    hashes.push_back(located.chunk.hash);
    foreseen_[located.chunk.hash] = basis;
  }
  // With the read itself among them, they do not wait for it. But a guess would delay a long read by far more than the
  // round trip that it saves.
  const bool waits = basis == Basis::guess && rate() > 0 && wire_size(miss.chunks) > rate() / 2;
  if (!waits) chunks.insert(chunks.begin(), miss.chunks.begin(), miss.chunks.end());
  start(std::move(chunks), false, kForeseenRank, [this, guessed, hashes = std::move(hashes)](bool /*arrived*/) {
    guessed_bytes_ -= guessed;
    for (const Hash& hash : hashes) foreseen_.erase(hash);
  });
}

void Predictor::retry_with(std::vector<LocatedChunk> pages, const ipc::Request& request) {
  const Rank rank = request.urgency == Urgency::blocked ? kForeseeingPagesRank : kSceneRank;
  start(std::move(pages), true, rank, [this, request](bool arrived) {
    if (arrived) follow(request);
  });
}

}  // namespace sprout::downloader
