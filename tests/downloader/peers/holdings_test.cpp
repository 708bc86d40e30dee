#include "downloader/peers/holdings.hpp"

#include "core/crypto/piece_hash.hpp"
#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/os/process.hpp"
#include "downloader/store/store.hpp"
#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

using testing::ElementsAre;

constexpr uint64_t kNoCap = UINT64_MAX;

class HoldingsTest : public testing::Test {
 protected:
  void put(uint32_t offset, uint32_t size) {
    const ByteView chunk = ByteView(pack_).substr(offset, size);
    const Location origin{torrent_.pack, offset, size};
    store_.put(std::array{CheckedChunk{{sha256(chunk), size}, chunk, chunk, origin}}, size);
  }
  Holdings open() const { return {folder_ / "store", folder_ / "shared"}; }
  Bytes piece(uint32_t number) const { return pack_.substr(static_cast<size_t>(start_of(number)), kPieceSize); }

  test::TempFolder folder_;
  Store store_{folder_ / "store"};
  Bytes pack_ = test::noise(2 * kPieceSize + 100, 1);
  Torrent torrent_ = torrent_of(pack_id(pack_), pack_);
};

TEST_F(HoldingsTest, APieceIsMadeOfTheChunksThatStraddleIt) {
  put(0, 60'000);
  put(60'000, 60'000);
  Holdings holdings = open();
  holdings.settle(kNoCap);
  EXPECT_THAT(holdings.whole(torrent_), ElementsAre(true, false, false));
  EXPECT_EQ(holdings.read(torrent_, 0), piece(0));
  EXPECT_EQ(holdings.read(torrent_, 1), std::nullopt);
}

TEST_F(HoldingsTest, OnlyWhatTheStoreLacksIsKeptAndItLastsUntilTheCapIsLowered) {
  put(0, 60'000);
  put(70'000, 60'000);
  {
    Holdings holdings = open();
    holdings.add(torrent_.pack, 0, pack_);
    holdings.close(kNoCap);
    EXPECT_LT(holdings.kept_size(), pack_.size() - 119'000);
  }
  Holdings holdings = open();
  for (uint32_t number = 0; number < 3; ++number) EXPECT_EQ(holdings.read(torrent_, number), piece(number));
  holdings.settle(1000);
  EXPECT_EQ(holdings.kept_size(), 0);
  EXPECT_THAT(holdings.whole(torrent_), ElementsAre(false, false, false));
}

TEST_F(HoldingsTest, FollowsChunksThatTheStoreMovesAndSurvivesADamagedIndex) {
  put(0, 60'000);
  put(60'000, 60'000);
  open().close(kNoCap);
  const Bytes saved = read_file(folder_ / "shared/store-index");
  folder_.write("shared/store-index", saved.substr(0, saved.size() - 1));
  Holdings holdings = open();
  holdings.settle(kNoCap);
  store_.rewrite(1, [](uint64_t) { return true; });
  holdings.settle(kNoCap);
  EXPECT_EQ(holdings.read(torrent_, 0), piece(0));
}

TEST_F(HoldingsTest, APieceThatFailedIsLeftOutUnlessItWasKnownToBeGone) {
  Holdings holdings = open();
  holdings.failed(torrent_, 0);
  holdings.add(torrent_.pack, 0, pack_);
  holdings.failed(torrent_, 1);
  EXPECT_THAT(holdings.whole(torrent_), ElementsAre(true, false, true));
}

TEST_F(HoldingsTest, MemoryIsFreedThoughTheStoreCannotBeRead) {
  if (os::platform() == "windows") GTEST_SKIP() << "there a folder passes for an empty segment";
  make_folders(segment_path(folder_ / "odd", 1) + "/inner");
  Holdings holdings(folder_ / "odd", folder_ / "shared");
  holdings.add(torrent_.pack, 0, Bytes(Holdings::kMemory + kPieceSize, 'x'));
  ASSERT_TRUE(holdings.is_full());
  EXPECT_THROW(holdings.settle(0), Error);
  EXPECT_FALSE(holdings.is_full());
}

TEST_F(HoldingsTest, MemoryGivesBytesUpToTheFirstGap) {
  Holdings holdings = open();
  holdings.add(torrent_.pack, 10, pack_.substr(10, 20));
  holdings.add(torrent_.pack, 50, pack_.substr(50, kPieceSize));
  EXPECT_EQ(holdings.recent(torrent_.pack, {15, 100}), pack_.substr(15, 15));
  EXPECT_EQ(holdings.recent(torrent_.pack, {30, 100}), "");
  EXPECT_EQ(holdings.recent(torrent_.pack, {50, pack_.size()}), pack_.substr(50, kPieceSize - 50));
  EXPECT_EQ(holdings.lacking(torrent_.pack, {15, 100}), (Range{30, 50}));
}

TEST_F(HoldingsTest, ATorrentIsReadBackAndOneCutShortIsRefused) {
  const Bytes info = encode_info(torrent_);
  EXPECT_EQ(decode_info(info), torrent_);
  for (size_t size = 0; size < info.size(); ++size) EXPECT_THROW(decode_info(info.substr(0, size)), Error);
}

}  // namespace
}  // namespace sprout::downloader
