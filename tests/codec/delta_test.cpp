#include "core/codec/delta.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/format/patch.hpp"
#include "core/limits.hpp"
#include "tests/support/support.hpp"

namespace sprout {
namespace {

using test::fails;
using test::noise;

Bytes delta_of(const std::vector<Bytes>& chunks, ByteView bases) {
  Bytes targets;
  std::vector<uint32_t> sizes;
  for (const Bytes& chunk : chunks) {
    targets += chunk;
    sizes.push_back(static_cast<uint32_t>(chunk.size()));
  }
  return encode_delta({targets, sizes, bases, find_copies(targets, bases)}, 9);
}

size_t checked_size(const std::vector<Bytes>& chunks, ByteView bases) {
  const Bytes delta = delta_of(chunks, bases);
  EXPECT_TRUE(apply_delta(delta, bases) == chunks);
  return delta.size();
}

// Code in which every so many bytes start an address.
Bytes with_addresses_moved(Bytes code, uint32_t distance, size_t spacing = 40) {
  for (size_t at = 20; at + sizeof distance <= code.size(); at += spacing) {
    uint32_t address = 0;
    std::memcpy(&address, &code[at], sizeof address);
    address += distance;
    std::memcpy(&code[at], &address, sizeof address);
  }
  return code;
}

TEST(Delta, NeedsNoBases) { EXPECT_LT(checked_size({Bytes(50'000, 'a'), "b", noise(1000, 1)}, ""), 1100); }

TEST(Delta, MovedAndInsertedBytesCostOnlyTheInsertion) {
  const Bytes old = noise(200'000, 1);
  EXPECT_LT(checked_size({old.substr(120'001) + noise(500, 2), old.substr(3, 100'000)}, old), 560);
}

TEST(Delta, MovedAddressesCostAlmostNothing) {
  const Bytes old = noise(200'000, 1);
  EXPECT_LT(checked_size({with_addresses_moved(old, 0x1234)}, old), 200);
}

TEST(Delta, ATableOfOffsetsThatAllMovedCostsAlmostNothing) {
  const Bytes old = noise(200'000, 1);
  EXPECT_LT(checked_size({with_addresses_moved(old, 0x1234, 4)}, old), 200);
}

TEST(Delta, TheLastByteCanBeCorrected) {
  const Bytes old = noise(100, 1);
  Bytes changed = old;
  changed.back() ^= '\x80';
  const std::vector<uint32_t> sizes = {100};
  const std::vector<Copy> copies = {{0, 0, 100}};
  EXPECT_EQ(apply_delta(encode_delta({changed, sizes, old, copies}, 3), old), std::vector{changed});
}

RC_GTEST_PROP(Delta, RebuildsAnyEdit, (const std::vector<std::tuple<uint16_t, uint8_t, Bytes>>& edits)) {
  const Bytes old = noise(3000, 1) + Bytes(500, '\0') + noise(3000, 1);
  std::vector<Bytes> chunks;
  chunks.reserve(edits.size());
  for (const auto& [from, size, inserted] : edits) chunks.push_back(old.substr(from % old.size(), size + 1) + inserted);
  RC_ASSERT(apply_delta(delta_of(chunks, old), old) == chunks);
}

TEST(Copies, AreFoundWithAnyStrideAndSizeOfBases) {
  for (const size_t stride : {1, 2, 16}) {
    for (size_t size = 200; size < 232; ++size) {
      const Bytes old = noise(size, 1);
      EXPECT_EQ(find_copies(old.substr(5), old, {.stride = stride}), std::vector({Copy{0, 5, size - 5}}));
    }
  }
}

class DamagedDelta : public testing::Test {
 protected:
  Bytes old_ = noise(4000, 1);
  Bytes delta_ = delta_of({with_addresses_moved(old_, 77), Bytes(300, 'x') + old_.substr(50, 900)}, old_);
};

TEST_F(DamagedDelta, IsRefusedAtEveryOtherLength) {
  for (size_t size = 0; size < delta_.size(); ++size) {
    EXPECT_THAT([&] { apply_delta(delta_.substr(0, size), old_); }, fails(Fault::corrupt));
  }
  EXPECT_THAT([&] { apply_delta(delta_ + "x", old_); }, fails(Fault::corrupt));
}

TEST_F(DamagedDelta, IsRefusedWithTooFewBases) {
  EXPECT_THAT([&] { apply_delta(delta_, old_.substr(0, 2000)); }, fails(Fault::corrupt));
}

TEST_F(DamagedDelta, GivesChunksOrAnErrorWhicheverBitFlips) {
  for (size_t bit = 16; bit < 8 * delta_.size(); ++bit) {
    Bytes damaged = delta_;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    try {
      for (const Bytes& chunk : apply_delta(damaged, old_)) EXPECT_LE(chunk.size(), kMaxChunkSize);
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::corrupt);
    }
  }
}

TEST_F(DamagedDelta, OfAnUnknownVersionOrTransformAsksForANewerProgram) {
  for (const size_t at : {0, 1}) {
    Bytes newer = delta_;
    newer[at] = 99;
    EXPECT_THAT([&] { apply_delta(newer, old_); }, fails(Fault::version, "newer"));
  }
}

TEST(Delta, RefusesTargetsPastTheLimits) {
  const auto refused = [](size_t count, size_t size) {
    const Bytes delta = delta_of(std::vector(count, Bytes(size, '\0')), "");
    EXPECT_THAT([&] { apply_delta(delta, ""); }, fails(Fault::corrupt));
  };
  refused(1, kMaxChunkSize + 1);
  refused(kMaxDeltaChunks + 1, 1);
  refused(kMaxDeltaBytes / kMaxChunkSize + 1, kMaxChunkSize);
}

}  // namespace
}  // namespace sprout
