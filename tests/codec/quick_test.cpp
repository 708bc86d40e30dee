#include "core/codec/quick.hpp"

#include "tests/support/support.hpp"

namespace sprout {
namespace {

using test::noise;

// Also checks that it decodes.
size_t wire_size(ByteView chunk) {
  const Bytes wire = encode_quickly(chunk);
  Bytes decoded(chunk.size(), '\0');
  EXPECT_TRUE(decode_chunk(wire, decoded) && decoded == chunk);
  return wire.size();
}

TEST(QuickEncoding, LeavesNoiseAsItIs) {
  for (uint64_t seed = 0; seed < 100; ++seed) EXPECT_EQ(wire_size(noise(600 * seed, seed)), 600 * seed);
}

TEST(QuickEncoding, DoesNotTryZstdWhereTheSampleIsNoise) {
  Bytes chunk = noise(32'000, 1);
  for (size_t at = 0; at < chunk.size(); ++at) {
    if (at % 1000 >= 100) chunk[at] = static_cast<char>(chunk[at] & 0x1f);  // between the runs of the sample
  }
  EXPECT_LT(encode_chunk(chunk, kQuickLevel).size(), 28'000);
  EXPECT_EQ(wire_size(chunk), chunk.size());
}

TEST(QuickEncoding, ShrinksWhatHasFewerValuesOrPadding) {
  Bytes narrow = noise(32'000, 1);
  for (char& byte : narrow) byte = static_cast<char>(byte & 0x7f);
  EXPECT_LT(wire_size(narrow), 29'000);
  EXPECT_LT(wire_size(noise(29'000, 1) + Bytes(3000, '\0')), 30'000);
}

TEST(QuickEncoding, ShrinksWhatRepeatsAtAnyDistance) {
  for (const size_t period : {256, 1001, 7919, 20'000}) {
    Bytes repeated;
    while (repeated.size() < 32'000) repeated += noise(period, period);
    EXPECT_LT(wire_size(repeated.substr(0, 32'000)), period + 2000) << period;
  }
}

// As in a texture, whose blocks share colours with their neighbours.
TEST(QuickEncoding, FindsRepeatsOfFourBytes) {
  Bytes blocks = noise(32'000, 1);
  for (char& byte : blocks) byte = static_cast<char>(byte & 0x7f);
  const Bytes colours = noise(64, 2);
  for (size_t at = 0; at < blocks.size(); at += 8) colours.copy(&blocks[at], 4, (blocks[at] & 15) * size_t{4});
  EXPECT_LT(wire_size(blocks), encode_chunk(blocks, 3).size());
}

}  // namespace
}  // namespace sprout
