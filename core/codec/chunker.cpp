#include "core/codec/chunker.hpp"

#include <array>

namespace sprout {
namespace {

constexpr size_t kAverage = 32'000;  // larger ones save real games under 0.4% of a download
constexpr size_t kSmallest = kAverage / 2;
constexpr size_t kWindow = 64;  // the bytes that a hash depends on

// SplitMix64's first outputs.
constexpr std::array<uint64_t, 256> kGear = [] {
  std::array<uint64_t, 256> gear{};
  uint64_t state = 0;
  for (uint64_t& value : gear) {
    value = state += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    value ^= value >> 31;
  }
  return gear;
}();

// The first position from `begin` whose hash is one in `odds`, or else `end`.
size_t find_cut(ByteView bytes, size_t begin, size_t end, uint64_t odds) {
  const auto gear = [&](size_t i) { return kGear[static_cast<uint8_t>(bytes[i])]; };
  const uint64_t limit = UINT64_MAX / odds;
  uint64_t hash = 0;
  for (size_t i = begin - kWindow; i < begin; ++i) hash = 2 * hash + gear(i);
#pragma GCC unroll 4
  for (size_t i = begin; i < end; i += 2) {
    const uint64_t first = gear(i);
    if (hash < limit) return i;
    if (2 * hash + first < limit) return i + 1;
    hash = 4 * hash + (2 * first + gear(i + 1));
  }
  return end;
}

}  // namespace

size_t first_chunk_size(ByteView rest) {
  if (rest.size() <= kLargestChunk) return rest.size();
  // A cut is far likelier past the average, so that few chunks end at the limit, where content does not decide.
  const size_t early = find_cut(rest, kSmallest, kAverage, kAverage);
  return early < kAverage ? early : find_cut(rest, kAverage, kLargestChunk, kAverage / 8);
}

}  // namespace sprout
