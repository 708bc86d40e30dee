#include <random>

#include "core/running_hash.hpp"
#include "tests/support/support.hpp"

namespace sprout {
namespace {

// The two may use different instructions.
TEST(Checksum, AtOnceEqualsAPartAtATime) {
  const Bytes bytes = test::noise(300'000, 1);
  std::mt19937 random(1);
  for (size_t round = 0; round < 2000; ++round) {
    const ByteView input = ByteView(bytes).substr(random() % 1000, random() % (size_t{4} << round % 17));
    RunningHash running;
    running.add(input);
    ASSERT_EQ(checksum(input), running.checksum()) << "round " << round;
  }
}

}  // namespace
}  // namespace sprout
