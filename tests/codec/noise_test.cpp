#include "core/codec/noise.hpp"

#include "tests/support/support.hpp"

namespace sprout {
namespace {

using test::noise;

TEST(Noise, IsToldAtAnySizeOverAFewKB) {
  for (uint64_t seed = 0; seed < 100; ++seed) EXPECT_TRUE(looks_like_noise(noise(5000 + 590 * seed, seed))) << seed;
  EXPECT_FALSE(looks_like_noise(noise(3000, 1)));
  EXPECT_FALSE(looks_like_noise(""));
}

TEST(Noise, IsNotWhatHasFewerValuesOrPadding) {
  Bytes narrow = noise(32'000, 1);
  for (char& byte : narrow) byte = static_cast<char>(byte & 0x7f);
  EXPECT_FALSE(looks_like_noise(narrow));
  EXPECT_FALSE(looks_like_noise(noise(29'000, 1) + Bytes(3000, '\0')));
}

TEST(Noise, IsNotWhatRepeatsAtAnyDistance) {
  for (const size_t period : {256, 1001, 7919, 20'000}) {
    Bytes repeated;
    while (repeated.size() < 32'000) repeated += noise(period, period);
    EXPECT_FALSE(looks_like_noise(repeated.substr(0, 32'000))) << period;
  }
}

}  // namespace
}  // namespace sprout
