#include "downloader/schedule/backlog.hpp"

#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

constexpr Rank kHigh{Urgency::wanted, Priority::high};
constexpr Rank kNormal{Urgency::wanted, Priority::normal};

// Too far apart to share a request.
Location piece(uint32_t number) { return {{}, number * 100'000, 1000}; }

class Backlogs : public testing::Test {
 protected:
  Backlogs() {
    scheduler_.want(1, kNormal, {piece(1), piece(2)}, {});
    scheduler_.want(2, kNormal, {piece(3), piece(4)}, {});
    scheduler_.want(3, kHigh, {piece(5), piece(4)}, {});
    scheduler_.want(4, {Urgency::fill}, {piece(6)}, {});
  }

  // Own bytes, and those ahead.
  std::pair<uint64_t, uint64_t> count(std::vector<Location> pieces, Rank rank) const {
    Backlog backlog(scheduler_.queue(rank));
    backlog.add(std::move(pieces), rank);
    return {backlog.own(), backlog.ahead()};
  }

  Scheduler scheduler_;
};

TEST_F(Backlogs, ANewRequestWaitsOnlyForBetterRanks) {
  EXPECT_THAT(count({piece(9), piece(9)}, kNormal), testing::Pair(1000, 2000));
  EXPECT_THAT(count({piece(9), piece(1)}, kHigh), testing::Pair(2000, 0));
  EXPECT_THAT(count({piece(6)}, kNormal), testing::Pair(1000, 2000));
  EXPECT_THAT(count({}, kNormal), testing::Pair(0, 0));
}

TEST_F(Backlogs, AQueuedOneWaitsForThoseInFrontOfItEachCountedOnce) {
  EXPECT_THAT(count({piece(1), piece(2)}, kNormal), testing::Pair(2000, 3000));
  EXPECT_THAT(count({piece(3), piece(4)}, kNormal), testing::Pair(2000, 1000));
  EXPECT_THAT(count({piece(5)}, kNormal), testing::Pair(1000, 0));
}

TEST_F(Backlogs, BytesThatHaveArrivedNoLongerCount) {
  scheduler_.received(scheduler_.decide({}).start.at(0).id, 400, {});
  EXPECT_THAT(count({piece(5)}, kHigh), testing::Pair(600, 0));
  EXPECT_THAT(count({piece(9)}, kNormal), testing::Pair(1000, 1600));
}

}  // namespace
}  // namespace sprout::downloader
