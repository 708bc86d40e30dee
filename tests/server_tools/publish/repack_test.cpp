#include "server_tools/publish/repack.hpp"

#include "tests/support/support.hpp"

namespace sprout::ops {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr uint32_t kChunk = 32'000;

PackId pack(int number) { return pack_id(std::to_string(number)); }

// All of a pack's chunks, but every `dead`th.
void use(std::vector<Location>& used, int number, uint32_t chunks, uint32_t dead = UINT32_MAX) {
  for (uint32_t i = 0; i < chunks; ++i) {
    if ((i + 1) % dead != 0) used.push_back({pack(number), i * kChunk, kChunk});
  }
}

TEST(Repack, LeavesHolesThatAClientReadsThrough) {
  std::vector<Location> used;
  use(used, 1, 1000, 20);
  EXPECT_THAT(too_scattered(used, kChunk), IsEmpty());
  use(used, 2, 1000, 10);
  EXPECT_THAT(too_scattered(used, kChunk), ElementsAre(pack(2)));
}

TEST(Repack, JoinsTheSmallestPacksOnceThereAreMany) {
  std::vector<Location> used;
  use(used, 0, 900);
  for (int number = 1; number <= 3; ++number) use(used, number, number);
  EXPECT_THAT(too_scattered(used, kChunk), IsEmpty());
  use(used, 4, 4);
  EXPECT_THAT(too_scattered(used, kChunk), testing::UnorderedElementsAre(pack(1), pack(2), pack(3)));
}

TEST(Repack, LeavesALargePackThatIsMostlyUnused) {
  std::vector<Location> used;
  use(used, 1, 400);
  use(used, 2, 600);
  use(used, 3, 1);
  const PackSizes sizes = {{pack(1), 1000 * kChunk}, {pack(2), 1000 * kChunk}, {pack(3), 10 * kChunk}};
  EXPECT_THAT(mostly_unused(used, sizes), ElementsAre(pack(1)));
}

}  // namespace
}  // namespace sprout::ops
