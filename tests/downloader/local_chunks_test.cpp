#include "downloader/apply/local_chunks.hpp"

#include <random>

#include "core/crypto/sha256.hpp"
#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

// Two files that hold the same chunks.
class LocalChunksTest : public testing::Test {
 protected:
  static constexpr size_t kCount = 40;

  LocalChunksTest() {
    std::vector<ChunkRef> refs;
    for (size_t i = 0; i < kCount; ++i) {
      const Bytes& chunk = chunks_.emplace_back(test::noise(1 + i * 97, i));
      refs.push_back({sha256(chunk), static_cast<uint32_t>(chunk.size())});
    }
    const auto source = local_.add_source([this](size_t file) { return temp_ / std::to_string(file); });
    for (const size_t file : {0, 1}) {
      write(file, [](size_t) { return false; });
      local_.add(source, file, refs);
    }
    local_.sort();
  }

  void write(size_t file, const std::function<bool(size_t)>& is_rotten) const {
    Bytes bytes;
    for (size_t i = 0; i < kCount; ++i) {
      bytes += chunks_[i];
      if (is_rotten(i)) bytes.back() ^= 1;
    }
    temp_.write(std::to_string(file), bytes);
  }

  test::TempFolder temp_;
  std::vector<Bytes> chunks_;
  LocalChunks local_;
};

TEST_F(LocalChunksTest, AReadLacksOnlyChunksWithNoIntactCopy) {
  write(0, [](size_t i) { return i % 2 == 0; });
  write(1, [](size_t i) { return i % 3 == 0; });
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    Bytes room(kCount * chunks_.back().size(), '\0');
    std::span<char> rest(room);
    std::vector<LocalChunks::Wanted> wanted;
    std::vector<size_t> rotten;
    for (size_t i = 0; wanted.size() < kCount; i = random() % 4 == 0 ? random() % kCount : (i + 1) % kCount) {
      if (i % 6 == 0) rotten.push_back(wanted.size());
      wanted.push_back({sha256(chunks_[i]), rest.first(chunks_[i].size())});
      rest = rest.subspan(chunks_[i].size());
    }
    ASSERT_EQ(local_.read(wanted), rotten);
    for (size_t i = 0; i < kCount; ++i) {
      const bool right = sha256({wanted[i].room.data(), wanted[i].room.size()}) == wanted[i].hash;
      EXPECT_NE(right, std::ranges::binary_search(rotten, i));
    }
  }
}

TEST_F(LocalChunksTest, BasesComeEndToEndInTheOrderAskedFor) {
  std::vector<ShortHash> hashes;
  Bytes expected = "before";
  for (const size_t i : {3, 4, 5, 5, 39, 0, 1}) {
    hashes.push_back(short_hash(sha256(chunks_[i])));
    expected += chunks_[i];
  }
  Bytes bases = "before";
  ASSERT_TRUE(local_.append_bases(hashes, bases));
  EXPECT_EQ(bases, expected);
  hashes.push_back(short_hash(sha256("unknown")));
  EXPECT_FALSE(local_.append_bases(hashes, bases));
}

}  // namespace
}  // namespace sprout::downloader
