#include "downloader/sources/mirrored.hpp"

#include <gtest/gtest.h>

namespace sprout::downloader {
namespace {

using namespace std::chrono_literals;

// Hosts of set speeds on a simulated clock. The byte at each offset is that offset's low byte.
class Web final : public Source {
 public:
  Clock::time_point now = Clock::time_point() + 1h;
  std::map<std::string, uint64_t> speeds;  // bytes a second; 0 for a host that never answers
  std::map<std::string, uint64_t> sent;
  std::map<std::string, int> asked;
  std::map<std::string, net::Outcome> refusals;

  void start(const Request& request, net::Http::OnBytes on_bytes, net::Http::OnEnd on_end) override {
    ++asked[request.host];
    open_[request.id] = {request, std::move(on_bytes), std::move(on_end)};
  }
  void abort(uint64_t id) override { open_.erase(id); }
  void wake() override {}
  void poll(std::optional<Clock::time_point> /*deadline*/) override {
    now += 20ms;
    for (auto next = open_.begin(); next != open_.end();) {
      Open& open = next++->second;
      if (const auto refusal = refusals.find(open.request.host); refusal != refusals.end()) {
        open_.extract(open.request.id).mapped().on_end(refusal->second);
        continue;
      }
      Range& range = open.request.range;
      Bytes bytes(std::min(range.size(), speeds.at(open.request.host) / 50), '\0');
      for (char& byte : bytes) byte = static_cast<char>(range.begin++);
      sent[open.request.host] += bytes.size();
      if (!bytes.empty()) open.on_bytes(bytes);
      if (range.size() == 0) open_.extract(open.request.id).mapped().on_end({});
    }
  }

 private:
  struct Open {
    Request request;
    net::Http::OnBytes on_bytes;
    net::Http::OnEnd on_end;
  };
  std::map<uint64_t, Open> open_;
};

class MirroredTest : public testing::Test {
 protected:
  void serve(uint64_t own, uint64_t first, uint64_t second) {
    web.speeds = {{"own", own}, {"first", first}, {"second", second}};
    hosts.list("own", {"first", "second"});
  }

  // Returns the simulated seconds.
  double fetch(uint64_t size, net::Lane lane = net::Lane::background) {
    const Clock::time_point started = web.now;
    uint64_t position = 0;
    uint64_t wrong = 0;
    bool ended = false;
    const auto take = [&](ByteView bytes) {
      for (const char byte : bytes) wrong += byte != static_cast<char>(position++) ? 1 : 0;
    };
    source.start({.id = 1, .range = {0, size}, .lane = lane}, take, [&](const net::Outcome&) { ended = true; });
    while (!ended && web.now < started + 1h) source.poll({});
    EXPECT_EQ(position, size);
    EXPECT_EQ(wrong, 0U);
    return Seconds(web.now - started).count();
  }

  Hosts hosts;
  std::unique_ptr<Web> owned = std::make_unique<Web>();
  Web& web = *owned;
  Mirrored source{std::move(owned), hosts, [this] { return web.now; }};
};

TEST_F(MirroredTest, OnASlowLineMeasuringCostsNoByteAndFewRequests) {
  serve(30'000, 30'000, 30'000);
  EXPECT_LT(fetch(3'000'000), 101);
  EXPECT_EQ(web.sent["own"] + web.sent["first"] + web.sent["second"], 3'000'000U);
  EXPECT_EQ(web.asked["first"], 1);
  EXPECT_EQ(web.asked["second"], 1);
}

TEST_F(MirroredTest, TheFastestGetsNearlyAll) {
  serve(100'000, 20'000, 1'000'000);
  fetch(8'000'000);
  EXPECT_GT(web.sent["second"], 7'500'000U);
}

TEST_F(MirroredTest, AShortDownloadTriesNoMirror) {
  serve(1'000'000, 1'000'000, 1'000'000);
  fetch(500'000);
  EXPECT_EQ(web.sent["own"], 500'000U);
}

TEST_F(MirroredTest, AHostThatBecomesSlowIsLeft) {
  serve(1'000'000, 500'000, 100'000);
  fetch(5'000'000);
  web.speeds["own"] = 20'000;
  EXPECT_LT(fetch(1'000'000, net::Lane::urgent), 4);
}

TEST_F(MirroredTest, ASilentHostDelaysOnlyOneReadAndComesBackByATrial) {
  serve(0, 100'000, 0);
  EXPECT_LT(fetch(20'000, net::Lane::urgent), 2.5);
  web.now += 1h;
  EXPECT_LT(fetch(20'000, net::Lane::urgent), 0.5);
  web.speeds["own"] = 1'000'000;
  fetch(5'000'000);
  EXPECT_GT(web.sent["own"], 4'000'000U);
}

TEST_F(MirroredTest, WhatMirrorsLackIsNotGoneWhileTheOriginRests) {
  serve(1000, 1000, 1000);
  hosts.change("own", [&](Host& host) { host.failed(30s, web.now); });
  web.refusals["first"] = web.refusals["second"] = {.error = Error(Fault::not_found, "none"), .status = 404};
  std::optional<net::Outcome> end;
  source.start(
      {.id = 1, .range = {0, 10}}, [](ByteView) {}, [&](const net::Outcome& outcome) { end = outcome; });
  while (!end) source.poll({});
  EXPECT_TRUE(end->is_passing());
  EXPECT_GT(end->retry_after, 29s);
}

TEST_F(MirroredTest, WhereAllTrickleARequestStopsMoving) {
  serve(1000, 1000, 1000);
  fetch(100'000, net::Lane::urgent);
  EXPECT_EQ(web.asked["own"] + web.asked["first"] + web.asked["second"], 3);
}

TEST_F(MirroredTest, DamageIsPutDownOnlyToAHostThatSentTheWholePiece) {
  serve(1, 1, 1);
  hosts.serving("own", {}, {0, 100});
  hosts.serving("first", {}, {100, 200});
  hosts.serving("first", {}, {200, 300});
  hosts.damaged({{}, 50, 100}, web.now);
  EXPECT_EQ(hosts.ranked(web.now), (std::vector<std::string>{"own", "first", "second"}));
  hosts.damaged({{}, 150, 100}, web.now);
  EXPECT_EQ(hosts.ranked(web.now), (std::vector<std::string>{"own", "second", "first"}));
}

}  // namespace
}  // namespace sprout::downloader
