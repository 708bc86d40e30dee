#include "core/crypto/sha256.hpp"

#include <random>

#include "core/crypto/sha256_each.hpp"
#include "tests/support/support.hpp"

namespace sprout {
namespace {

TEST(Sha256, ManyAtOnceEqualOneByOne) {
  const Bytes bytes = test::noise(300'000, 1);
  std::mt19937 random(1);
  for (size_t round = 0; round < 700; ++round) {
    std::vector<ByteView> inputs(round % 41);
    for (ByteView& input : inputs)
      input = ByteView(bytes).substr(random() % 1000, random() % (size_t{4} << round % 17));
    std::vector<Hash> expected(inputs.size());
    std::ranges::transform(inputs, expected.begin(), &sha256);
    ASSERT_EQ(sha256_each(inputs), expected) << "round " << round;
  }
}

}  // namespace
}  // namespace sprout
