#include "core/codec/copies.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/codec/word.hpp"

// The search follows one alignment of the targets with the bases, through small differences, until an exact match
// elsewhere is clearly better. In a recompiled program one alignment holds for whole functions whose addresses changed.
namespace sprout {
namespace {

constexpr size_t kSeedSize = sizeof(uint64_t);
constexpr size_t kLongEnough = 4096;  // a match that is not compared with more
constexpr size_t kSwitchGain = 8;     // the bytes by which a match must beat the alignment that is being followed
constexpr size_t kMissesPerStep = 128;
constexpr size_t kMaxStep = 31;
// A copy scores one for each equal byte, less the cost of its corrections. A weaker one is left to zstd.
constexpr int64_t kMinScore = 48;
constexpr int64_t kGiveUpLoss = 12;
constexpr size_t kMaxRescan = 64;  // keeps the search linear where a score neither rises nor falls

uint64_t seed_at(ByteView bytes, size_t offset) {
  uint64_t seed = 0;
  std::memcpy(&seed, bytes.data() + offset, sizeof seed);
  return seed;
}

// Where each seed of the bases occurs, as hash chains.
class SeedIndex {
 public:
  SeedIndex(ByteView bases, const CopySearch& search)
      : bases_(bases),
        search_(search),
        earlier_(bases.size() / search.stride + 2),
        latest_(std::bit_ceil(earlier_.size())),
        shift_(64 - std::countr_zero(latest_.size())) {
    uint32_t number = 0;
    for (size_t at = 0; at + kSeedSize <= bases.size(); at += search.stride) {
      uint32_t& latest = latest_[slot(seed_at(bases, at))];
      earlier_[++number] = latest;
      latest = number;
    }
  }

  Copy longest_match(ByteView targets, size_t at) const {
    const ByteView wanted = targets.substr(at, kLongEnough);
    Copy best{at, 0, 0};
    uint32_t number = latest_[slot(seed_at(targets, at))];
    for (size_t tries = search_.tries; number != 0 && tries > 0 && best.size < wanted.size(); --tries) {
      const size_t base = (number - 1) * search_.stride;
      const size_t size = common_prefix(wanted, bases_.substr(base));
      if (size > best.size) best = {at, base, size};
      number = earlier_[number];
    }
    return best;
  }

 private:
  size_t slot(uint64_t seed) const { return static_cast<size_t>(seed * 0x9e3779b97f4a7c15U >> shift_); }

  ByteView bases_;
  CopySearch search_;
  std::vector<uint32_t> earlier_;  // seeds are numbered from one
  std::vector<uint32_t> latest_;
  int shift_;
};

class CopyFinder {
 public:
  CopyFinder(ByteView targets, ByteView bases) : targets_(targets), bases_(bases) {}

  std::vector<Copy> run(const SeedIndex& index) {
    size_t misses = 0;
    for (size_t at = 0; at + kSeedSize <= targets_.size();) {
      if (const size_t same = run_length(at, shift_); same > 0) {
        at += same;
        if (same >= kSeedSize) misses = 0;
      } else if (const Copy match = index.longest_match(targets_, at); beats_alignment(match)) {
        realign(match);
        at = match.target_end();
        misses = 0;
      } else {
        // New content is crossed ever faster. An odd step meets every phase of the index's stride.
        at += std::min(++misses / kMissesPerStep | 1, kMaxStep);
      }
    }
    keep_good_parts(targets_.size());
    return std::move(copies_);
  }

 private:
  // An alignment is a shift that is added, with wrap-around, to a place in the targets.
  bool agrees(size_t at, size_t shift) const {
    return at + shift < bases_.size() && bases_[at + shift] == targets_[at];
  }

  size_t run_length(size_t at, size_t shift) const {
    return agrees(at, shift) ? common_prefix(targets_.substr(at), bases_.substr(at + shift)) : 0;
  }

  bool beats_alignment(const Copy& match) const {
    size_t gain = 0;
    for (size_t at = match.target; at < match.target_end() && gain <= kSwitchGain; ++at) {
      if (!agrees(at, shift_)) ++gain;
    }
    return gain > kSwitchGain;
  }

  // Changes to the match's alignment, as far back as that is the better one.
  void realign(const Copy& match) {
    const size_t shift = match.base - match.target;
    size_t turn = match.target;
    int64_t lead = 0;  // over changing at `turn`
    size_t misses = 0;
    for (size_t at = match.target; at > begin_ && lead > -kGiveUpLoss && misses < 2 * kGiveUpLoss;) {
      const bool fits = agrees(--at, shift);
      misses = fits ? misses - std::min<size_t>(misses, 1) : misses + 1;
      lead += (fits ? 1 : 0) - (agrees(at, shift_) ? 1 : 0);
      if (lead > 0) {
        turn = at;
        lead = 0;
      }
    }
    keep_good_parts(turn);
    begin_ = turn;
    shift_ = shift;
  }

  // Makes copies of the stretches, up to `end`, where the alignment is cheaper than literals.
  void keep_good_parts(size_t end) {
    for (size_t at = begin_; at < end;) at = agrees(at, shift_) ? try_copy(at, end) : at + 1;
  }

  // Keeps the best copy that starts here, if it is good enough, and returns where to look for the next.
  size_t try_copy(size_t at, size_t end) {
    Copy copy{at, at + shift_, 0};
    end = std::min(end, at + (bases_.size() - copy.base));
    int64_t best = 0;
    for (int64_t score = 0; at < end && score > best - kGiveUpLoss; at += sizeof(Word)) {
      const size_t same = common_prefix(targets_.substr(at, end - at), bases_.substr(at + shift_));
      at += same;
      score += static_cast<int64_t>(same);
      if (score > best) {
        best = score;
        copy.size = at - copy.target;
      }
      score -= correction_cost(word_at(targets_, at) - word_at(bases_, at + shift_));
      if (score < 0) break;
    }
    if (best >= kMinScore) copies_.push_back(copy);
    return std::max(copy.target_end(), at - std::min(at, kMaxRescan));
  }

  // Addresses move together, so a difference that came up lately is cheaper than its
  // literals, and a large new one is dear.
  int64_t correction_cost(Word difference) {
    Word& recent = recent_[difference * 0x9e3779b1U >> 24];
    if (std::exchange(recent, difference) == difference) return -1;
    return 2 + static_cast<int64_t>(std::bit_width(zigzag(difference))) * 3 / 8;
  }

  ByteView targets_;
  ByteView bases_;
  size_t begin_ = 0;  // where the present alignment took over
  size_t shift_ = 0;
  std::array<Word, 256> recent_{};
  std::vector<Copy> copies_;
};

}  // namespace

size_t common_prefix(ByteView a, ByteView b) {
  const size_t limit = std::min(a.size(), b.size());
  size_t size = 0;
  for (; size + kSeedSize <= limit; size += kSeedSize) {
    const uint64_t differing = seed_at(a, size) ^ seed_at(b, size);
    if (differing != 0) return size + static_cast<size_t>(std::countr_zero(differing)) / 8;
  }
  while (size < limit && a[size] == b[size]) ++size;
  return size;
}

std::vector<Copy> find_copies(ByteView targets, ByteView bases, const CopySearch& search) {
  if (bases.empty()) return {};
  return CopyFinder(targets, bases).run(SeedIndex(bases, search));
}

}  // namespace sprout
