#include "server_tools/deltas/sample_index.hpp"

#include <algorithm>
#include <bit>

#include "core/parallel.hpp"

namespace sprout::ops::deltas {
namespace {

constexpr uint64_t kMaxSamples = 1 << 21;  // of the dropped pieces, and again of the kept ones
constexpr size_t kBatchSize = 1'000'000;
constexpr uint64_t kMixer = 0x9e3779b97f4a7c15U;

const std::array<uint64_t, 256>& gear() {
  static const auto table = [] {
    std::array<uint64_t, 256> values{};
    for (size_t i = 0; i < values.size(); ++i) values[i] = checksum("sample", i);
    return values;
  }();
  return table;
}

// Visits the hashes of about one in 2^spacing_bits windows of 32 bytes, chosen by their content. A wider spacing
// chooses some of those that a narrower one does.
template <class Visit>
void each_sample(ByteView bytes, int spacing_bits, const Visit& visit) {
  const auto& table = gear();
  const uint64_t limit = UINT64_MAX >> spacing_bits;
  uint64_t hash = 0;
  uint64_t last = 0;
#pragma GCC unroll 8
  for (const char byte : bytes) {
    hash = (hash << 2) + table[static_cast<uint8_t>(byte)];
    if (hash <= limit && hash != last) [[unlikely]] {
      last = hash;
      visit((hash ^ hash >> 29) * kMixer);
    }
  }
}

uint32_t check_of(uint64_t sample) { return static_cast<uint32_t>(sample) | 1; }
size_t slot_of(uint64_t sample, size_t slots) { return static_cast<size_t>(sample >> 32) & (slots - 1); }

int spacing_bits_for(uint64_t bytes) { return static_cast<int>(std::bit_width(bytes / kMaxSamples)); }

struct Selection {
  std::vector<PieceNumber> pieces;
  uint64_t size = 0;

  void add(const Content& old, PieceNumber piece) {
    pieces.push_back(piece);
    size += old.pieces[piece].size();
  }
};

// Why new bytes may resemble an old piece, from the best reason. Compressed art seldom resembles other art.
enum class Promise : uint8_t { dropped, compresses, none };

Promise promise_of(const Change& change, PieceNumber piece) {
  if (change.is_dropped(piece)) return Promise::dropped;
  const LocatedChunk& located = change.old().pieces[piece].located;
  return located.location.wire_size < located.chunk.size / 4 * 3 ? Promise::compresses : Promise::none;
}

// The dropped pieces and the kept ones that are worth reading.
std::array<Selection, 2> select(const Change& change, const Sampling& sampling) {
  const Content& old = change.old();
  std::array<Selection, 2> chosen;
  std::vector<bool> taken(old.pieces.size());
  const auto take = [&](PieceNumber piece) {
    if (taken[piece] || chosen[0].size + chosen[1].size >= sampling.budget) return;
    if (!change.is_dropped(piece) && chosen[1].size >= sampling.kept_budget) return;
    taken[piece] = true;
    chosen[change.is_dropped(piece) ? 0 : 1].add(old, piece);
  };
  for (const Promise least : {Promise::dropped, Promise::compresses, Promise::none}) {
    const auto consider = [&](PieceNumber piece) {
      if (promise_of(change, piece) <= least) take(piece);
    };
    for (const PieceNumber target : change.targets()) std::ranges::for_each(change.predecessors(target), consider);
    for (PieceNumber piece = 0; piece < old.pieces.size(); ++piece) consider(piece);
  }
  // The first piece with a sample keeps it, so those that most players have go first.
  for (Selection& selection : chosen) {
    std::ranges::sort(selection.pieces, {}, [&](PieceNumber piece) {
      const Audience& audience = old.audience_of(piece);
      return std::tuple(audience.optional_tags.size(), audience.priority, old.pieces[piece].audience, piece);
    });
  }
  return chosen;
}

}  // namespace

SampleIndex::SampleIndex(const Change& change, const Sampling& sampling) {
  const auto [dropped, kept] = select(change, sampling);
  spacing_bits_ = std::max(sampling.spacing_bits, spacing_bits_for(dropped.size));
  const int kept_spacing_bits = std::max(spacing_bits_, spacing_bits_for(kept.size));
  slots_.resize(std::bit_ceil(2 * ((dropped.size >> spacing_bits_) + (kept.size >> kept_spacing_bits))));
  add(change.old(), dropped.pieces, spacing_bits_);
  add(change.old(), kept.pieces, kept_spacing_bits);
}

void SampleIndex::add(const Content& old, std::span<const PieceNumber> pieces, int spacing_bits) {
  using Samples = std::vector<std::pair<uint64_t, PieceNumber>>;
  const auto batches = cut_into_batches(old, pieces, kBatchSize);
  const auto sample = [&](size_t i) {
    const Bytes bytes = old.read(batches[i]);
    BinaryReader in(bytes, "a run of chunks");
    Samples samples;
    for (const PieceNumber piece : batches[i]) {
      each_sample(in.raw(old.pieces[piece].size()), spacing_bits,
                  [&](uint64_t hash) { samples.emplace_back(hash, piece); });
    }
    return samples;
  };
  pipeline(batches.size(), sample, [&](size_t, const Samples& samples) {
    for (const auto& [hash, piece] : samples) {
      Slot& slot = slots_[slot_of(hash, slots_.size())];
      if (slot.check == 0) slot = {check_of(hash), piece};
    }
  });
}

std::vector<PieceNumber> SampleIndex::find(ByteView bytes) const {
  std::vector<uint64_t> samples;
  each_sample(bytes, spacing_bits_, [&](uint64_t hash) { samples.push_back(hash); });
  std::vector<PieceNumber> found;
  for (const uint64_t hash : samples) {
    const Slot& slot = slots_[slot_of(hash, slots_.size())];
    if (slot.check == check_of(hash)) found.push_back(slot.piece);
  }
  return found;
}

}  // namespace sprout::ops::deltas
