#include "downloader/schedule/scheduler.hpp"

#include <deque>
#include <random>

#include "downloader/fetch/assembler.hpp"
#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr uint32_t kPiece = 30'000;

std::vector<Location> pieces(char pack, uint32_t first, uint32_t count) {
  std::vector<Location> result;
  for (uint32_t i = first; i < first + count; ++i) result.push_back({PackId{{pack}}, i * kPiece, kPiece});
  return result;
}

// The real scheduler on a modelled line that running transfers share equally, and that resumes cut pieces.
struct Line {
  explicit Line(uint64_t bytes_per_second) : rate(bytes_per_second) {}

  WantId want(Rank rank, const std::vector<Location>& wanted) {
    scheduler.want(++last, rank, wanted, now);
    left[last] = wanted.size();
    return last;
  }

  void tick() {
    const Decisions decisions = scheduler.decide(now);
    for (const TransferId id : decisions.abort) running.erase(id);
    for (const Transfer& transfer : decisions.start)
      running[transfer.id] = {transfer.pieces.begin(), transfer.pieces.end()};
    requests += decisions.start.size();
    now += 10ms;
    const uint64_t share = rate / 100 / std::max<size_t>(1, running.size());
    std::erase_if(running, [&](auto& transfer) { return carry(transfer.first, running.at(transfer.first), share); });
  }

  bool carry(TransferId id, std::deque<Location>& queue, uint64_t bytes) {
    scheduler.received(id, bytes, now);
    while (!queue.empty() && bytes > 0) {
      const uint64_t part = std::min(bytes, kPiece - got[queue.front()]);
      bytes -= part;
      carried += part;
      if ((got[queue.front()] += part) < kPiece) break;
      got.erase(queue.front());
      for (const WantId want : scheduler.landed(queue.front(), now)) {
        if (--left[want] == 0) finished.push_back(want);
      }
      queue.pop_front();
    }
    if (queue.empty()) scheduler.ended(id);
    return queue.empty();
  }

  Seconds finish(WantId id) {
    const Clock::time_point start = now;
    while (left[id] > 0 && now - start < 1h) tick();
    return now - start;
  }

  void pass(Clock::duration time) {
    for (const Clock::time_point end = now + time; now < end;) tick();
  }

  Scheduler scheduler;
  uint64_t rate;
  Clock::time_point now = Clock::time_point() + 1h;
  std::map<TransferId, std::deque<Location>> running;
  std::map<Location, uint64_t> got;
  std::map<WantId, size_t> left;
  std::vector<WantId> finished;
  WantId last = 0;
  size_t requests = 0;
  uint64_t carried = 0;
};

TEST(Scheduler, FillReadsThroughAFewHolesUnlessTheLineIsSlow) {
  const auto requests = [](Urgency urgency, uint64_t rate, uint32_t hole_every) {
    Line line(rate);
    line.finish(line.want({Urgency::fill}, pieces('a', 0, 20)));
    std::vector<Location> holed = pieces('b', 0, 600);
    std::erase_if(holed, [&](const Location& at) { return at.offset / kPiece % hole_every == hole_every / 2; });
    line.requests = 0;
    line.finish(line.want({urgency}, holed));
    return line.requests;
  };
  EXPECT_EQ(requests(Urgency::fill, 1'000'000, 20), 1U);
  EXPECT_EQ(requests(Urgency::fill, 1'000'000, 5), 121U);
  EXPECT_EQ(requests(Urgency::fill, 1'000'000, 60), 11U) << "too few to be worth their bytes";
  EXPECT_EQ(requests(Urgency::fill, 100'000, 20), 31U);
  EXPECT_EQ(requests(Urgency::blocked, 1'000'000, 20), 31U);
}

TEST(Scheduler, NeighboursAreOneRequestAndSharedPiecesComeOnce) {
  Line line(1'000'000);
  line.want({}, pieces('a', 0, 100));
  line.finish(line.want({}, pieces('a', 50, 50)));
  EXPECT_EQ(line.requests, 1U);
  EXPECT_EQ(line.carried, 100 * kPiece);
}

TEST(Scheduler, ACommandsFirstWantsStartTogetherButEachTakesOneConnection) {
  const auto first_requests = [](Rank rank, char wants) {
    Line line(30'000);
    for (char pack = 0; pack < wants; ++pack) {
      std::vector<Location> apart = pieces(pack, 0, 3);
      apart.erase(apart.begin() + 1);
      line.want(rank, apart);
      line.requests += line.scheduler.decide(line.now).start.size();
    }
    return line.requests;
  };
  EXPECT_EQ(first_requests({Urgency::predicted, Priority::boot}, 1), 1U);
  EXPECT_EQ(first_requests({Urgency::predicted, Priority::boot}, 3), 3U);
  EXPECT_EQ(first_requests({Urgency::predicted, Priority::boot}, 9), 6U);
  EXPECT_EQ(first_requests({Urgency::fill}, 3), 1U);
}

TEST(Scheduler, ServesByUrgencyThenPriorityThenNewestFirst) {
  Line line(30'000);
  const WantId fill = line.want({Urgency::fill}, pieces('a', 0, 1));
  const WantId predicted = line.want({Urgency::predicted}, pieces('b', 0, 1));
  const WantId high = line.want({Urgency::wanted, Priority::high}, pieces('c', 0, 1));
  const WantId older = line.want({Urgency::wanted}, pieces('d', 0, 1));
  const WantId newer = line.want({Urgency::wanted}, pieces('e', 0, 1));
  const WantId stand_in = line.want({Urgency::stand_in}, pieces('f', 0, 1));
  const WantId blocked = line.want({Urgency::blocked}, pieces('g', 0, 1));
  line.finish(fill);
  EXPECT_THAT(line.finished, ElementsAre(blocked, stand_in, high, newer, older, predicted, fill));
}

TEST(Scheduler, ABlockedReadHasTheLineToItselfAndFillLosesNothing) {
  Line line(30'000);
  const WantId fill = line.want({}, pieces('a', 0, 100));
  line.pass(2500ms);
  EXPECT_LT(line.finish(line.want({Urgency::blocked}, pieces('b', 0, 1))), 1050ms);
  line.pass(1500ms);
  EXPECT_LT(line.finish(line.want({Urgency::blocked}, pieces('a', 90, 1))), 1050ms) << "from inside the running range";
  line.finish(fill);
  EXPECT_EQ(line.carried, 101 * kPiece);
}

TEST(Scheduler, AShortBlockedReadDoesNotQueueBehindALongOne) {
  Line line(30'000);
  std::vector<Location> scattered;
  for (char pack = 'a'; pack < 'k'; ++pack) std::ranges::copy(pieces(pack, 0, 100), std::back_inserter(scattered));
  line.want({Urgency::blocked}, scattered);
  line.pass(1s);
  EXPECT_LT(line.finish(line.want({Urgency::blocked}, pieces('z', 0, 1))), 3100ms);
  EXPECT_LT(line.finish(line.want({Urgency::blocked}, pieces('a', 90, 1))), 3100ms) << "from inside its range";
}

TEST(Scheduler, APassedOverRequestDoesNotStarve) {
  Line line(30'000);
  const WantId low = line.want({Urgency::wanted, Priority::low}, pieces('a', 0, 2));
  line.want({Urgency::blocked}, pieces('b', 0, 1000));
  EXPECT_LT(line.finish(low), 60s);
}

TEST(Scheduler, ACommandGetsOnBesideAGameThatNeverStopsMissing) {
  Line line(10'000'000);
  line.want({Urgency::blocked}, pieces('b', 0, 2000));
  line.pass(500ms);
  EXPECT_LT(line.finish(line.want({Urgency::predicted, Priority::boot}, pieces('a', 0, 5))), 3s);
}

TEST(Scheduler, CancellingEndsTheTransfer) {
  Line line(30'000);
  const WantId fill = line.want({}, pieces('a', 0, 100));
  line.pass(1s);
  line.scheduler.cancel(fill);
  line.tick();
  EXPECT_TRUE(line.running.empty());
  EXPECT_EQ(line.scheduler.queued_bytes(), 0U);
  EXPECT_FALSE(line.scheduler.decide(line.now).wake) << "an idle scheduler sets no timer";
}

TEST(Scheduler, WhatIsForeseenFlowsOnUnderItsOwnReadsAndGivesWayToOthers) {
  Line line(100'000);
  line.want({Urgency::foreseen}, pieces('a', 0, 40));
  line.tick();
  for (uint32_t i = 0; i < 20; ++i) line.finish(line.want({Urgency::blocked}, pieces('a', i, 1)));
  EXPECT_LE(line.requests, 6U);
  EXPECT_LT(line.finish(line.want({Urgency::blocked}, pieces('b', 0, 3))), 1s);
}

TEST(Scheduler, ReadsOfWhatWasJustPrefetchedShareRequestsUnlessTheLineIsSlow) {
  const auto requests = [](uint64_t rate, Urgency urgency) {
    Line line(rate);
    line.finish(line.want({Urgency::fill}, pieces('z', 0, 20)));
    line.requests = 0;
    const WantId prefetch = line.want({urgency}, pieces('a', 0, 100));
    while (line.left[prefetch] > 0)
      line.finish(line.want({Urgency::blocked}, pieces('a', static_cast<uint32_t>(100 - line.left[prefetch]), 1)));
    EXPECT_EQ(line.carried, 120 * kPiece);
    return line.requests;
  };
  EXPECT_LT(requests(2'000'000, Urgency::wanted), 15U);
  EXPECT_GE(requests(30'000, Urgency::wanted), 95U);
  EXPECT_GE(requests(2'000'000, Urgency::fill), 95U);
}

TEST(Scheduler, EveryWantFinishesWhateverHappens) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    Line line(seed % 2 == 0 ? 300'000 : 10'000'000);
    for (int step = 0; step < 100; ++step) {
      const Rank rank{static_cast<Urgency>(random() % 6), static_cast<Priority>(random() % 5)};
      line.want(rank, pieces(static_cast<char>(random() % 3), random() % 60, 1 + random() % 10));
      if (const WantId victim = 1 + random() % line.last; random() % 5 == 0) {
        line.scheduler.cancel(victim);
        line.left[victim] = 0;
      }
      if (!line.running.empty() && random() % 5 == 0)
        line.scheduler.ended(line.running.extract(line.running.begin()).key());
      line.pass(10ms * (random() % 10));
    }
    for (WantId id = 1; id <= line.last; ++id) ASSERT_LT(line.finish(id), 60s) << "seed " << seed;
    EXPECT_EQ(line.scheduler.queued_bytes(), 0U);
  }
}

TEST(Assembler, CutsAnyStreamIntoItsPiecesAndResumes) {
  const Bytes pack = test::noise(100, 1);
  const std::vector<Location> wanted = {{{}, 5, 20}, {{}, 25, 10}, {{}, 50, 30}};
  for (size_t cut = 0; cut < 75; ++cut) {
    std::vector<Bytes> found;
    const auto collect = [&](const Location&, Bytes bytes) { found.push_back(std::move(bytes)); };
    Assembler first(wanted, {});
    first.feed(ByteView(pack).substr(5, cut), collect);
    const auto partial = first.take_partial();
    Assembler second({wanted.begin() + std::ssize(found), wanted.end()}, partial ? partial->second : "");
    second.feed(ByteView(pack).substr(second.range().begin, second.range().size()), collect);
    ASSERT_THAT(found, ElementsAre(pack.substr(5, 20), pack.substr(25, 10), pack.substr(50, 30))) << cut;
  }
}

}  // namespace
}  // namespace sprout::downloader
