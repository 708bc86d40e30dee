#include "server_tools/deltas/patches.hpp"
#include "server_tools/simulate/gate.hpp"
#include "tests/server_tools/studio.hpp"

namespace sprout::ops::simulation {
namespace {

using namespace std::chrono_literals;
using test::fails;
using test::noise;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kMounted = "[launch]\ncommand = [\"game\"]\nmount = true\n";

double seconds(Seconds time) { return time.count(); }

TraceEvent read(int64_t time, const std::string& path, uint64_t size, Range range = kWholeFile) {
  return {time, Use::read, path, {range.begin, std::min(range.end, size)}, size};
}

// The files do not compress and the line carries 100 KB/s, so 100 KB is a second.
class Simulate : public testing::Test, protected test::Studio {
 protected:
  Simulate() { configure("", 50'000); }

  void add(const std::string& path, size_t size) { write(path, noise(size, checksum(path))); }

  void record(const std::vector<TraceEvent>& events, const Bytes& more = "") {
    Bytes text = encode_trace_header(0) + more;
    for (const TraceEvent& event : events) text += encode(event);
    asked.traces = {folder.write("played", text)};
  }

  Outcome run(const std::vector<TraceEvent>& events, const Bytes& more = "") {
    record(events, more);
    return simulate(repo, asked);
  }

  double wait(const std::vector<TraceEvent>& events, const Bytes& more = "") {
    return seconds(run(events, more).plays.at(0).waited);
  }

  Options asked{.version = "1", .link = {100'000, 0ms}};
};

TEST_F(Simulate, TheBootSetCostsTimeBeforePlayAndNoneInIt) {
  add("menu", 300'000);
  configure("", 400'000);
  trace({read(0, "menu", 300'000)});
  const uint64_t boot_size = publish().stored.layout.boot_size;
  const Outcome outcome = run({read(0, "menu", 300'000)});
  EXPECT_THAT(static_cast<double>(outcome.first_play.bytes), DoubleNear(static_cast<double>(boot_size), 5000));
  EXPECT_THAT(seconds(outcome.first_play.time), DoubleNear(3, 0.1));
  EXPECT_THAT(outcome.first_play_files, ElementsAre(Field(&SizedFile::path, "menu")));
  EXPECT_THAT(outcome.plays[0].waits, IsEmpty());
  EXPECT_THAT(outcome.blame, IsEmpty());
}

TEST_F(Simulate, AMissCostsItsBytesARoundTripAndAConnection) {
  add("a", 200'000);
  add("b", 100'000);
  publish();
  asked.fill = FillPolicy::off;
  asked.link.latency = 500ms;
  const std::vector<TraceEvent> events = {read(0, "a", 200'000), read(5000, "b", 100'000)};
  const Outcome outcome = run(events);
  EXPECT_THAT(seconds(outcome.plays[0].waited), DoubleNear(3 + 1.5, 0.05));
  EXPECT_THAT(seconds(outcome.plays[0].longest_stall), DoubleNear(2 + 1, 0.05));
  EXPECT_THAT(seconds(outcome.plays[0].traffic.time), DoubleNear(5 + 4.5, 0.05));
  EXPECT_THAT(outcome.blame, ElementsAre(Field(&Blame::path, "a"), Field(&Blame::path, "b")));
  EXPECT_EQ(outcome.blame[0].cause->id, "no-stand-in");
  asked.link.tls = true;
  EXPECT_THAT(wait(events), DoubleNear(3 + 2, 0.05));
}

TEST_F(Simulate, FillUsesTheTimeOfPlayAndLosesNothingByGivingWay) {
  add("level", 500'000);
  publish();
  EXPECT_THAT(wait({read(2000, "level", 500'000)}), DoubleNear(3, 0.05));
  EXPECT_EQ(wait({read(6000, "level", 500'000)}), 0);
  asked.fill = FillPolicy::predicted;
  EXPECT_THAT(wait({read(6000, "level", 500'000)}), DoubleNear(5, 0.05));
}

TEST_F(Simulate, ABlockedReadHasTheLineToItself) {
  add("bulk", 1'000'000);
  add("extra", 100'000);
  configure("[[rule]]\nmatch = \"extra\"\npriority = \"on-demand\"\n", 50'000);
  publish();
  const Outcome outcome = run({read(1000, "extra", 100'000)});
  EXPECT_THAT(seconds(outcome.plays[0].waited), DoubleNear(1, 0.05));
  EXPECT_EQ(outcome.blame.at(0).cause->id, "on-demand");
}

TEST_F(Simulate, APrefetchIsReplayedAndARecordedWaitIsNotPlay) {
  add("maps/two", 300'000);
  publish();
  asked.fill = FillPolicy::off;
  const Bytes prefetch = encode(TracePrefetch{.time = 0, .path = "maps"});
  EXPECT_THAT(wait({read(2000, "maps/two", 300'000)}, prefetch), DoubleNear(1, 0.05));
  const Bytes overlapping = encode_trace_wait(100, 1000, "x") + encode_trace_wait(600, 1000, "y");
  EXPECT_THAT(wait({read(2000, "maps/two", 300'000)}, prefetch + overlapping), DoubleNear(2.5, 0.05));
}

TEST_F(Simulate, AnAsyncGamePlaysOnWithoutWhatIsLate) {
  add("a", 200'000);
  add("b", 100'000);
  publish();
  asked.async = true;
  const Play play = run({read(0, "a", 200'000), read(1000, "b", 100'000)}).plays.at(0);
  EXPECT_THAT(play.waits, IsEmpty());
  EXPECT_EQ(play.traffic.time, 1s);
  EXPECT_THAT(seconds(play.on_stand_ins), DoubleNear(3, 0.1));
}

TEST_F(Simulate, WhatAFileNeedsIsFetchedWithIt) {
  add("map", 100'000);
  add("sky", 200'000);
  configure("[[rule]]\nmatch = \"map\"\nneeds = [\"sky\"]\n", 50'000);
  publish();
  asked.fill = FillPolicy::off;
  EXPECT_THAT(wait({read(0, "map", 100'000), read(5000, "sky", 200'000)}), DoubleNear(1, 0.1));
}

TEST_F(Simulate, TheMountReadsAheadOfASequence) {
  write("game", "#!/bin/sh\n");
  add("music", 1'000'000);
  publish("1");
  configure(kMounted, 50'000);
  publish("2");
  std::vector<TraceEvent> events;
  for (uint64_t i = 0; i < 50; ++i) {
    events.push_back(read(static_cast<int64_t>(i) * 400, "music", 1'000'000, {i * 16'384, (i + 1) * 16'384}));
  }
  asked.fill = FillPolicy::off;
  EXPECT_GT(wait(events), 8);
  asked.version = "2";
  EXPECT_LT(wait(events), 4);
}

TEST_F(Simulate, PagesOfTheListOfFilesAreWaitedForToo) {
  for (int i = 0; i < 600; ++i) write(fmt::format("many/{}", i), std::to_string(i));
  configure("", 0);
  ASSERT_FALSE(publish().stored.layout.trees_in_boot_set);
  const Outcome outcome = run({{0, Use::list, "many"}, read(0, "many/7", 1)});
  EXPECT_EQ(outcome.blame.at(0).path, "many");
  EXPECT_EQ(outcome.blame.at(0).cause->id, "list-of-files");
}

TEST_F(Simulate, AnUpdateTakesDeltasAndThePreviousFileStandsIn) {
  Bytes edited = noise(500'000, 1);
  write("edited", edited);
  write("sky", noise(200'000, 2));
  configure("[[rule]]\nmatch = \"sky\"\nstand_in = \"previous\"\n", 10'000);
  publish("1");
  for (size_t i = 0; i < edited.size(); i += 10'000) edited[i] ^= 1;
  write("edited", edited);
  write("sky", noise(200'000, 3));
  add("new", 100'000);
  std::vector<deltas::UpdateCost> costs;
  options.make_patches = [&](const PatchJob& job) { return deltas::make_patches(job, notices, costs); };
  publish("2");
  asked.version = "2";
  const std::vector<TraceEvent> events = {read(0, "edited", 500'000), read(0, "sky", 200'000)};
  EXPECT_THAT(wait(events), DoubleNear(7, 0.1));

  asked.from = "1";
  const Outcome outcome = run(events);
  EXPECT_LT(seconds(outcome.first_play.time + outcome.plays[0].waited), 1);  // one delta
  EXPECT_THAT(outcome.plays[0].stand_ins, ElementsAre(Field(&Span::path, "sky")));
  EXPECT_THAT(seconds(outcome.plays[0].on_stand_ins), DoubleNear(2, 0.3));
  EXPECT_THAT(outcome.untraced, ElementsAre(Field(&SizedFile::path, "new")));
}

TEST_F(Simulate, ATraceOfAnOlderBuildFollowsTheFiles) {
  add("grown", 400'000);
  add("shrunk", 100'000);
  add("archive", 5'000'000);
  add("elsewhere/moved", 100'000);
  publish();
  record({read(0, "grown", 1000, {0, 500}), read(1, "grown", 1000, {500, 1000}), read(2, "shrunk", 900'000),
          read(3, "archive", 3'000'000, {10, 20}), read(4, "archive", 3'000'000, {2'999'000, 2'999'900}),
          read(5, "moved", 100'000), read(6, "gone", 5)});
  const Script script = simulate(repo, asked).plays.at(0).script;
  EXPECT_THAT(script.events,
              ElementsAre(read(0, "grown", 400'000, {0, 200'000}), read(1, "grown", 400'000, {200'000, 400'000}),
                          read(2, "shrunk", 100'000), read(3, "archive", 5'000'000, {10, 20}),
                          read(4, "archive", 5'000'000, {4'999'000, 4'999'900}), read(5, "elsewhere/moved", 100'000)));
  EXPECT_THAT(script.resized, ElementsAre("archive", "grown", "shrunk"));
  EXPECT_THAT(script.moved, ElementsAre("moved"));
  EXPECT_THAT(script.gone, ElementsAre("gone"));
}

TEST_F(Simulate, ATraceThatAnyReleaseWouldPassIsRefused) {
  add("a", 10);
  publish();
  EXPECT_THAT([&] { run({}); }, fails(Fault::invalid, "holds no reads"));
  EXPECT_THAT([&] { run({read(0, "a", 10), read(0, "b", 1), read(0, "c", 1)}); }, fails(Fault::invalid, "2 of the 3"));
  EXPECT_THAT([&] { run({read(-1, "a", 10)}); }, fails(Fault::invalid, "played:2: 'ms' is out of range"));
  EXPECT_THAT([&] { run({read(400'000'000'000, "a", 10)}); }, fails(Fault::invalid, "30 days"));
}

TEST_F(Simulate, EachLimitFailsOnItsOwnFigure) {
  Outcome outcome{.first_play = {10s}};
  outcome.plays.push_back({.script = {.name = "t"}, .waited = 3s, .longest_stall = 2s, .on_stand_ins = 60s});
  EXPECT_THAT(find_failures(outcome, {10s, 3s, 2s, 60s}), IsEmpty());
  EXPECT_THAT(find_failures(outcome, {.first_play = 9s}), ElementsAre(HasSubstr("--max-first-play")));
  EXPECT_THAT(find_failures(outcome, {.wait = 2s}), ElementsAre("t waits 3.00 s, and --max-wait is 2 s"));
  EXPECT_THAT(find_failures(outcome, {.stall = 1s}), ElementsAre(HasSubstr("--max-stall")));
  EXPECT_THAT(find_failures(outcome, {.stand_ins = 0s}), ElementsAre(HasSubstr("--max-stand-ins")));
}

}  // namespace
}  // namespace sprout::ops::simulation
