#include "server_tools/publish/boot_set.hpp"

#include <algorithm>

namespace sprout::ops {
namespace {

constexpr uint64_t kStagedItemSize = 12;  // about what one takes in the index
constexpr uint64_t kLikelyBestRatio = 8;  // a piece that would have to shrink by more is not compressed to find out
constexpr uint64_t kAlwaysTried = 1'000'000;
constexpr uint64_t kLeastBatch = 8'000'000;

class BootFiller {
 public:
  BootFiller(const BootChoice& choice, ChunkTable& table)
      : choice_(choice),
        table_(table),
        manifest_(choice.manifest.root(), choice.build.lookup, choice.manifest.loader(&pages_)),
        paged_(!choice.trees_fit(with_index(choice.manifest.root().wire_size))),
        spent_(choice.documents),
        whole_(choice.build.entries.size() * kMaxLevels) {
    if (!paged_) pages_ = choice.manifest.root().wire_size;
    for (const Chunk* dictionary : table.dictionaries()) spent_ += dictionary->wire_size;
  }

  std::vector<BootPiece> fill(std::span<const Piece> candidates) {
    while (!candidates.empty() && (is_needed(candidates.front().reason) || room() > kStagedItemSize)) {
      for (const Offer& offer : measure_next(candidates)) consider(offer);
    }
    return std::move(chosen_);
  }

 private:
  struct Offer {
    Piece piece;
    std::vector<Chunk*> chunks;
  };

  // An index takes a third of its manifest or less.
  static uint64_t with_index(uint64_t manifest_size) { return manifest_size + manifest_size / 3; }
  uint64_t room() const { return choice_.budget - std::min(choice_.budget, spent_ + with_index(pages_)); }
  // The largest piece worth compressing to see if it fits. Once much was turned down, only one that is sure to.
  uint64_t largest_to_try() const {
    return turned_down_ > choice_.budget ? room() : std::max(room() * kLikelyBestRatio, kAlwaysTried);
  }

  // Takes about as many candidates as may fit, so that all cores compress them.
  std::vector<Offer> measure_next(std::span<const Piece>& candidates) {
    std::vector<Offer> offers;
    std::vector<Chunk*> unmeasured;
    const uint64_t batch_size = std::max(room(), kLeastBatch);
    for (uint64_t size = 0; !candidates.empty() && size < batch_size;) {
      const Piece& piece = candidates.front();
      candidates = candidates.subspan(1);
      Offer offer{piece, table_.chunks_of(piece.entry, piece.level, piece.range)};
      const uint64_t added = sum_of_new(offer, [](const Chunk& chunk) { return chunk.ref.size; });
      if (!is_needed(piece.reason) && added > largest_to_try()) continue;
      size += added + kStagedItemSize;
      unmeasured.insert(unmeasured.end(), offer.chunks.begin(), offer.chunks.end());
      offers.push_back(std::move(offer));
    }
    table_.measure(std::move(unmeasured));
    return offers;
  }

  template <class Size>
  uint64_t sum_of_new(Offer& offer, const Size& size_of) const {
    std::ranges::sort(offer.chunks);
    uint64_t total = 0;
    const Chunk* last = nullptr;
    for (const Chunk* chunk : offer.chunks) {
      if (std::exchange(last, chunk) != chunk && !taken_.contains(chunk)) total += size_of(*chunk);
    }
    return total;
  }

  void consider(Offer offer) {
    const Piece& piece = offer.piece;
    if (whole_[piece.entry * kMaxLevels + piece.level]) return;
    const uint64_t size = sum_of_new(offer, [](const Chunk& chunk) { return chunk.wire_size; });
    if (!is_needed(piece.reason) && size + kStagedItemSize > room()) {
      turned_down_ += size + kStagedItemSize;
      return;
    }
    if (paged_) load_pages(piece);
    spent_ += size + kStagedItemSize;
    for (const Chunk* chunk : offer.chunks) taken_.insert(chunk);
    if (piece.range == kWholeFile) whole_[piece.entry * kMaxLevels + piece.level] = true;
    chosen_.push_back({piece, size});
  }

  void load_pages(const Piece& piece) {
    const Entry entry = manifest_.find(choice_.build.entries[piece.entry].path).value();
    manifest_.each_extent(entry, piece.level, piece.range, [](const Extent&) {});
  }

  const BootChoice& choice_;
  ChunkTable& table_;
  uint64_t pages_ = 0;  // of the manifest
  Manifest manifest_;
  bool paged_;
  uint64_t spent_;
  uint64_t turned_down_ = 0;
  ChunkSet taken_;
  std::vector<bool> whole_;  // for each level of each entry
  std::vector<BootPiece> chosen_;
};

}  // namespace

std::vector<BootPiece> choose_boot_set(const BootChoice& choice, std::span<const Piece> candidates, ChunkTable& table) {
  return BootFiller(choice, table).fill(candidates);
}

}  // namespace sprout::ops
