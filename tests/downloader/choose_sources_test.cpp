#include "downloader/plan/choose_sources.hpp"

#include <random>
#include <set>

#include "core/crypto/sha256.hpp"
#include "tests/support/support.hpp"

#include <gmock/gmock.h>

#include "downloader/plan/choose_rebuilds.hpp"

namespace sprout::downloader {
namespace {

LocatedChunk chunk(uint32_t number) { return {{sha256(std::to_string(number)), 9000}, {{}, number * 5000, 5000}}; }

Delta delta(uint32_t wire_size, const std::vector<uint32_t>& targets) {
  Delta made{{PackId{{'d'}}, targets.front() * 100'000, wire_size}};
  for (const uint32_t target : targets) made.targets.push_back(short_hash(chunk(target).chunk.hash));
  return made;
}

bool always(const Delta& /*delta*/) { return true; }

TEST(ChooseSources, TakesADeltaOnlyWhenItIsCheaperAndItsBasesAreHere) {
  DeltaCatalog catalog;
  catalog.add({delta(7000, {1, 2, 3})});
  EXPECT_EQ(choose_sources(std::vector{chunk(1), chunk(1)}, catalog, always).wire_size(), 5000U);
  const std::vector missing = {chunk(1), chunk(2), chunk(4)};
  EXPECT_EQ(choose_sources(missing, catalog, always).wire_size(), 12'000U);
  EXPECT_EQ(choose_sources(missing, catalog, [](const Delta&) { return false; }).wire_size(), 15'000U);
}

TEST(ChooseSources, TakesADeltaThatSavesNoBytesForChunksThatLieApart) {
  DeltaCatalog catalog;
  catalog.add({delta(15'050, {1, 2, 3}), delta(15'050, {10, 20, 30})});
  EXPECT_EQ(choose_sources(std::vector{chunk(1), chunk(2), chunk(3)}, catalog, always).pieces().size(), 3U);
  EXPECT_EQ(choose_sources(std::vector{chunk(10), chunk(20), chunk(30)}, catalog, always).pieces().size(), 1U);
  EXPECT_EQ(choose_sources(std::vector{chunk(10), chunk(20)}, catalog, always).wire_size(), 10'000U);
}

TEST(ChooseSources, WeighsARebuildAgainstTheLineAndTheCores) {
  std::vector<Delta> deltas;
  std::vector<LocatedChunk> missing;
  for (uint32_t i = 1; i <= 100; ++i) {
    missing.push_back(chunk(i));
    deltas.push_back(delta(1000, {i}));
    deltas.back().cost = 10;
  }
  DeltaCatalog catalog;
  catalog.add(deltas);
  const auto taken = [&](const Pace& pace) {
    return choose_with_rebuilds(missing, catalog, always, pace).rebuilds.size();
  };
  EXPECT_EQ(taken({}), 100U);
  EXPECT_EQ(taken({.line = 50e3}), 100U);
  // The line brings the rest while some are worked off.
  EXPECT_THAT(taken({.line = 500e3}), testing::AllOf(testing::Gt(50U), testing::Lt(100U)));
  EXPECT_GT(taken({.line = 500e3, .cores = 4, .threads = 4}), taken({.line = 500e3}));
  EXPECT_EQ(taken({.line = 500e3, .backlog = 5}), 0U);
  EXPECT_EQ(taken({.line = 100e6, .cores = 4, .threads = 4}), 0U);
  EXPECT_TRUE(choose_sources(missing, catalog, always).deltas.empty());
}

TEST(ChooseSources, CoversEveryChunkAndNeverCostsMoreThanTheChunks) {
  std::mt19937 random(1);
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  for (int round = 0; round < 200; ++round) {
    std::vector<Delta> deltas;
    for (uint32_t first = 0; first < 30; first += 1 + below(3))
      deltas.push_back(delta(1 + below(12'000), {first, first + 1}));
    ASSERT_EQ(decode_delta_table(encode_delta_tables(deltas).at(0)), deltas);
    DeltaCatalog catalog;
    catalog.add(deltas);
    std::vector<LocatedChunk> missing;
    for (uint32_t number = below(3); number < 40; number += 1 + below(3)) missing.push_back(chunk(number));

    const Sources sources = choose_sources(missing, catalog, always);
    ASSERT_LE(sources.wire_size(), missing.size() * 5000);
    std::set<ShortHash> covered;
    for (const LocatedChunk& direct : sources.chunks) covered.insert(short_hash(direct.chunk.hash));
    for (const Delta* taken : sources.deltas) covered.insert(taken->targets.begin(), taken->targets.end());
    for (const LocatedChunk& wanted : missing) ASSERT_TRUE(covered.contains(short_hash(wanted.chunk.hash)));
  }
}

}  // namespace
}  // namespace sprout::downloader
