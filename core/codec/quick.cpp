#include "core/codec/quick.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/format/frame.hpp"

namespace sprout {
namespace {

constexpr size_t kRuns = 32;
constexpr size_t kRunSize = 64;
constexpr size_t kSampleSize = kRuns * kRunSize;
// Noise measures 7.91 in a sample of this size. This is 2% less, about the least gain that zstd bothers with.
constexpr float kLeastBitsPerByte = 7.75F;
constexpr size_t kMarksPerRepeat = 64;
// Between these lie textures and meshes, whose many short repeats are worth the time. In text and sound they are not.
constexpr float kShortMatchesFrom = 4.5F;
constexpr float kShortMatchesUpTo = 7.2F;
constexpr int kShortMatch = 4;

// What a byte value that comes up so many times in the sample adds to its entropy.
const std::array<float, kSampleSize + 1>& bits_by_count() {
  static const auto table = [] {
    std::array<float, kSampleSize + 1> bits{};
    for (size_t count = 1; count < bits.size(); ++count) {
      const float share = static_cast<float>(count) / kSampleSize;
      bits[count] = -share * std::log2(share);
    }
    return bits;
  }();
  return table;
}

float bits_per_byte(ByteView chunk) {
  std::array<uint16_t, 256> counts{};
  for (size_t run = 0; run < kRuns; ++run) {
    for (const char byte : chunk.substr(run * chunk.size() / kRuns, kRunSize)) ++counts[static_cast<uint8_t>(byte)];
  }
  const auto& table = bits_by_count();
  float bits = 0;
  for (const uint16_t count : counts) bits += table[count];
  return bits;
}

// Compares the words that start with one value, which finds long repeats at any distance.
bool repeats_itself(ByteView chunk) {
  const char mark = chunk[chunk.size() / 2];
  const ByteView starts = chunk.substr(0, chunk.size() - sizeof(uint64_t));
  std::array<uint64_t, 512> seen{};
  size_t marks = 0;
  size_t repeats = 0;
  for (size_t at = starts.find(mark); at != ByteView::npos; at = starts.find(mark, at + 1), ++marks) {
    uint64_t word = 0;
    std::memcpy(&word, chunk.data() + at, sizeof word);
    if (std::exchange(seen[word * 0x9e3779b97f4a7c15U >> 55], word) == word) ++repeats;
  }
  return repeats * kMarksPerRepeat > marks;
}

}  // namespace

Bytes encode_quickly(ByteView chunk, const EncodingDictionary* dictionary) {
  FrameSettings settings{kQuickLevel, dictionary};
  if (chunk.size() >= 2 * kSampleSize) {
    const float bits = bits_per_byte(chunk);
    if (bits >= kLeastBitsPerByte && !repeats_itself(chunk)) return Bytes(chunk);
    if (bits >= kShortMatchesFrom && bits < kShortMatchesUpTo) settings.shortest_match = kShortMatch;
  }
  return frame_or_raw(chunk, settings);
}

}  // namespace sprout
