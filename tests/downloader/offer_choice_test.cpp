#include "downloader/plan/offer_choice.hpp"

#include <gtest/gtest.h>

#include <set>

namespace sprout::downloader {
namespace {

constexpr size_t kInstalls = 20'000;

Offer offer(const std::string& version) {
  Hash release;
  release.bytes[0] = version.at(0);
  return {version, {{version, release}}};
}

std::set<size_t> installs_on(const Channel& channel, const std::string& version, int64_t now = 0) {
  std::set<size_t> installs;
  for (size_t i = 0; i < kInstalls; ++i) {
    if (choose_offer(channel, {"linux", {}, std::to_string(i), now}).version == version) installs.insert(i);
  }
  return installs;
}

Channel rolling_out(const std::string& version, uint32_t share) {
  return {.release = offer("1"), .rollout = Rollout{offer(version), share}};
}

TEST(OfferChoice, ARolloutTakesItsShareAndKeepsThemAsItIsRaised) {
  const std::set<size_t> few = installs_on(rolling_out("2", 500), "2");
  const std::set<size_t> more = installs_on(rolling_out("2", 2500), "2");
  EXPECT_NEAR(static_cast<double>(few.size()), 1000, 100);
  EXPECT_NEAR(static_cast<double>(more.size()), 5000, 200);
  EXPECT_TRUE(std::includes(more.begin(), more.end(), few.begin(), few.end()));
}

TEST(OfferChoice, ThoseWhoWereFirstAreNoLikelierToBeFirstAgain) {
  const std::set<size_t> next = installs_on(rolling_out("3", 1000), "3");
  size_t twice = 0;
  for (const size_t install : installs_on(rolling_out("2", 1000), "2")) twice += next.count(install);
  EXPECT_NEAR(static_cast<double>(twice), 200, 50);
}

TEST(OfferChoice, AHaltAddsNobodyAndSendsNobodyBack) {
  Channel channel = {.release = offer("1"), .rollout = Rollout{offer("2"), 9000, true}};
  EXPECT_TRUE(installs_on(channel, "2").empty());
  EXPECT_EQ(choose_offer(channel, {"linux", offer("2").builds[0].release}).version, "2");
}

TEST(OfferChoice, ARolloutCanStartAtATime) {
  const Channel channel{.release = offer("1"), .upcoming = Upcoming{offer("2"), 100, 500}};
  EXPECT_TRUE(installs_on(channel, "2", 99).empty());
  EXPECT_EQ(installs_on(channel, "2", 100), installs_on(rolling_out("2", 500), "2"));
}

}  // namespace
}  // namespace sprout::downloader
