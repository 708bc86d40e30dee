#include "core/codec/chunker.hpp"

#include <random>
#include <set>

#include "tests/server_tools/studio.hpp"

namespace sprout::ops {
namespace {

using test::noise;

std::vector<ByteView> cut(ByteView rest) {
  std::vector<ByteView> chunks;
  for (; !rest.empty(); rest.remove_prefix(chunks.back().size()))
    chunks.push_back(rest.substr(0, first_chunk_size(rest)));
  return chunks;
}

TEST(Chunker, KeepsASmallFileWhole) {
  EXPECT_EQ(cut(noise(kLargestChunk, 1)).size(), 1U);
  EXPECT_EQ(cut("x").size(), 1U);
}

TEST(Chunker, NeverPassesTheWireLimit) {
  for (const Bytes& bytes : {noise(3'000'000, 1), Bytes(300'000, '\0'), test::prose(1'000'000, 1)}) {
    for (const ByteView chunk : cut(bytes)) EXPECT_LE(chunk.size(), kMaxWireSize);
  }
}

// Repos depend on these: other cuts would make every large file new to every player.
TEST(Chunker, CutsWhereItAlwaysHas) {
  const Bytes bytes = noise(300'000, 7);
  std::vector<size_t> sizes;
  for (const ByteView chunk : cut(bytes)) sizes.push_back(chunk.size());
  EXPECT_THAT(sizes, testing::ElementsAre(24930, 23568, 39428, 20989, 37421, 32499, 34276, 29736, 57153));
}

TEST(Chunker, AnEditChangesOnlyAFewChunks) {
  constexpr size_t kEdits = 40;
  const Bytes before = noise(2'000'000, 2);
  const std::vector<ByteView> chunks = cut(before);
  const std::set<ByteView> known(chunks.begin(), chunks.end());
  std::mt19937 random(1);
  size_t changed = 0;
  for (size_t i = 0; i < kEdits; ++i) {
    const Bytes after = Bytes(before).replace(random() % before.size(), random() % 3000, noise(random() % 3000, i));
    for (const ByteView chunk : cut(after)) changed += known.contains(chunk) ? 0 : 1;
  }
  EXPECT_LE(changed, 3 * kEdits);
}

TEST(Chunker, AFileCutOnSeveralCoresHasTheCutsOfOnePass) {
  // The zeros span a section's start out of step with it.
  const Bytes bytes = noise(15'000'001, 3) + Bytes(2'000'000, '\0') + noise(7'576'020, 4);
  test::Studio studio;
  studio.write("large", bytes);
  const ReleaseReader reader = studio.open(studio.publish());
  const std::vector<ChunkRef> chunks = reader.manifest().chunks(reader.manifest().find("large").value());
  const std::vector<ByteView> expected = cut(bytes);
  EXPECT_TRUE(std::ranges::equal(chunks, expected, {}, &ChunkRef::size, &ByteView::size));
}

}  // namespace
}  // namespace sprout::ops
