#include "core/codec/deflate/predictor.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/codec/copies.hpp"

namespace sprout::deflate {
namespace {

constexpr size_t kRingSize = 2 * kWindowSize;  // the window, and the places that are indexed ahead
constexpr size_t kLongSeed = 6;
constexpr size_t kLookahead = 262;  // the part of its window that the encoder keeps for what is to come
constexpr size_t kTooFar = 4096;    // for the shortest match
constexpr size_t kLongestFiltered = 5;
constexpr size_t kQuickLook = 8;
constexpr size_t kRankSteps = 512;
constexpr uint64_t kStepsPerByte = 64;
constexpr uint64_t kFreeSteps = 1'000'000;

struct Sought {
  bool found;
  size_t steps;
};

}  // namespace

// Visits the places that may match `length` bytes at a place, nearest first. For a long match it follows the chain of
// the last bytes, which are rare: there the best match so far failed.
class Predictor::Walk {
 public:
  Walk(const Predictor& predictor, size_t at, size_t length, size_t farthest)
      : long_(length >= kLongSeed && predictor.is_lazy()),
        back_((long_ ? predictor.long_ : predictor.short_).back.data()),
        start_(long_ ? at + length - kLongSeed : at),
        farthest_(farthest) {}

  bool is_long() const { return long_; }
  // Goes on, by at most `most` steps, to the next place that `is_it` accepts by its distance.
  template <class IsIt>
  Sought seek(size_t most, const IsIt& is_it) {
    size_t distance = distance_;
    const auto step_from_here = [&] { return back_[(start_ - distance) % kRingSize]; };
    for (size_t left = most; left > 0;) {
      // Most steps are as long as the last, so the processor need not wait for each to load.
      const size_t stride = step_from_here();
      do {
        --left;
        if (stride == 0 || (distance += stride) > farthest_) return {false, most - left};
        if (!is_it(distance)) continue;
        distance_ = distance;
        return {true, most - left};
      } while (left > 0 && step_from_here() == stride);
    }
    return {false, most};
  }
  size_t distance() const { return distance_; }

 private:
  bool long_;
  const uint16_t* back_;
  size_t start_;
  size_t farthest_;
  size_t distance_ = 0;
};

uint16_t Predictor::Chains::add(size_t at, size_t hash) {
  const size_t before = std::exchange(latest[hash], static_cast<uint32_t>(at + 1));
  const size_t distance = at + 1 - before;
  return back[at % kRingSize] = static_cast<uint16_t>(before == 0 || distance > kWindowSize ? 0 : distance);
}

Predictor::Predictor(ByteView content, const Settings& settings) : content_(content), settings_(settings) {
  static constexpr std::array<Level, Settings::kRunsOnly + 1> kLevels = {{{0, 0, 0, 0},
                                                                          {4, 4, 8, 4},
                                                                          {4, 5, 16, 8},
                                                                          {4, 6, 32, 32},
                                                                          {4, 4, 16, 16},
                                                                          {8, 16, 32, 32},
                                                                          {8, 16, 128, 128},
                                                                          {8, 32, 128, 256},
                                                                          {32, 128, 258, 1024},
                                                                          {32, 258, 258, 4096},
                                                                          {0, 0, 0, 0}}};
  require(settings.level < kLevels.size() && settings.hash_bits >= 8 && settings.hash_bits <= 16 &&
          settings.window_bits >= 9 && settings.window_bits <= 15);
  level_ = kLevels[settings.level];
  const size_t ring = std::min(kRingSize, content.size());
  short_ = {std::vector<uint32_t>(size_t{1} << settings.hash_bits), std::vector<uint16_t>(ring)};
  long_ = {std::vector<uint32_t>(std::bit_ceil(ring)), std::vector<uint16_t>(ring)};
  turns_.resize(ring);
}

void Predictor::index_to(size_t end) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(content_.data());
  const size_t shift = (settings_.hash_bits + 2U) / 3;
  const size_t short_mask = short_.latest.size() - 1;
  const size_t long_mask = long_.latest.size() - 1;
  end = std::min(end, content_.size() - std::min(content_.size(), kMinMatch - 1));
  for (size_t at = indexed_; at < end; ++at) {
    const size_t hash = ((size_t{bytes[at]} << shift ^ bytes[at + 1]) << shift ^ bytes[at + 2]) & short_mask;
    const size_t back = short_.add(at, hash);
    turns_[at % kRingSize] = static_cast<uint16_t>(turns_[(at - back) % kRingSize] + 1);
    if (at + kLongSeed > content_.size()) continue;
    uint32_t front = 0;
    uint16_t rest = 0;
    std::memcpy(&front, bytes + at, sizeof front);
    std::memcpy(&rest, bytes + at + sizeof front, sizeof rest);
    long_.add(at, static_cast<size_t>((uint64_t{rest} << 32 | front) * 0x9e3779b97f4a7c15U >> 48) & long_mask);
  }
  indexed_ = std::max(indexed_, end);
}

void Predictor::index_for(size_t at) {
  indexed_ = std::max(indexed_, at - std::min(at, kWindowSize));
  if (!is_lazy()) return index_to(at + 1);
  if (indexed_ < at + kLookahead) index_to(at + 8 * kLookahead);
}

size_t Predictor::allowed_steps(size_t wanted) const {
  return steps_ < kFreeSteps + kStepsPerByte * indexed_ ? wanted : std::min<size_t>(wanted, 4);
}

// The nearest of the longest matches, if that is longer than `best`, among as many places as the encoder tries.
Token Predictor::search(size_t at, size_t best) {
  const ByteView wanted = content_.substr(at, kMaxMatch);
  Token found;
  if (best >= wanted.size() || at == 0) return found;
  const size_t chain = best >= level_.good && is_lazy() ? level_.chain / 4 : level_.chain;
  const size_t reach = (size_t{1} << settings_.window_bits) - kLookahead;
  const size_t farthest = std::min(reach, at - 1);
  const size_t allowed = allowed_steps(2 * chain + 8);
  size_t steps = 0;
  for (Walk walk(*this, at, best + 1, farthest);;) {
    // Most places that match at the end fail at the start.
    const auto may_be_longer = [own = wanted.data(), best, nearer = found.distance](size_t distance) {
      const char* other = own - distance;
      if (best >= kQuickLook && std::memcmp(other, own, kQuickLook) != 0) return false;
      return other[best] == own[best] && distance > nearer;
    };
    const size_t limit = walk.is_long() ? allowed : std::min(allowed, chain);
    const Sought sought = walk.seek(limit - std::min(limit, steps), may_be_longer);
    steps += sought.steps;
    if (!sought.found) break;
    const size_t from = at - walk.distance();
    const size_t length = common_prefix(wanted, content_.substr(from));
    if (length <= best) continue;
    const size_t turn = static_cast<uint16_t>(turns_[at % kRingSize] - turns_[from % kRingSize]);
    if (turn > chain || (walk.distance() == reach && turn > 1)) break;
    best = length;
    found = {static_cast<uint16_t>(length), static_cast<uint16_t>(walk.distance())};
    if (best >= std::min(level_.nice, wanted.size())) break;
    if (const Walk quicker(*this, at, best + 1, farthest); quicker.is_long()) walk = quicker;
  }
  steps_ += steps;
  return found;
}

Token Predictor::usable(Token match) const {
  const bool poor =
      settings_.filtered ? match.length <= kLongestFiltered : match.length == kMinMatch && match.distance > kTooFar;
  return poor ? Token() : match;
}

Token Predictor::predict(size_t at) {
  index_for(at);
  if (level_.chain == 0) {
    const bool runs = settings_.level == Settings::kRunsOnly && at > 0;
    longest_ = runs ? common_prefix(content_.substr(at, kMaxMatch), content_.substr(at - 1)) : 0;
    return longest_ >= kMinMatch ? Token{static_cast<uint16_t>(longest_), 1} : Token();
  }
  Token match = at == ahead_at_ ? ahead_ : search(at, kMinMatch - 1);
  longest_ = match.length;
  if (!is_lazy()) return match;
  match = usable(match);
  if (!match.is_match() || match.length >= level_.lazy) return match;
  ahead_ = usable(search(at + 1, match.length));
  if (!ahead_.is_match()) return match;
  ahead_at_ = at + 1;
  return {};
}

void Predictor::accept(size_t at, Token token) {
  // The fast levels do not index the inside of a long match.
  if (!is_lazy() && token.length > level_.lazy) indexed_ = std::max(indexed_, at + token.length);
}

template <class Stop>
std::optional<uint16_t> Predictor::each_match(size_t at, size_t length, const Stop& stop) {
  const ByteView wanted = content_.substr(at, length);
  Walk walk(*this, at, length, std::min(at, kWindowSize));
  const Sought sought = walk.seek(allowed_steps(kRankSteps), [&](size_t distance) {
    ++steps_;
    return content_.substr(at - distance, length) == wanted && stop(static_cast<uint16_t>(distance));
  });
  return sought.found ? std::optional(static_cast<uint16_t>(walk.distance())) : std::nullopt;
}

std::optional<uint32_t> Predictor::rank_of(size_t at, Token match) {
  const uint64_t before = steps_;
  uint32_t count = 0;
  if (each_match(at, match.length, [&](uint16_t distance) { return ++count, distance == match.distance; })) {
    return count - 1;
  }
  steps_ = before;  // a reader does not repeat a failed search, and both must count alike
  return std::nullopt;
}

std::optional<uint16_t> Predictor::distance_at_rank(size_t at, size_t length, uint32_t rank) {
  return each_match(at, length, [&](uint16_t) { return rank-- == 0; });
}

}  // namespace sprout::deflate
