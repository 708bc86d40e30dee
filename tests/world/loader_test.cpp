#include <random>
#include <set>

#include "tests/world/loading.hpp"

namespace sprout {
namespace {

using Loader = test::OnBuild;

TEST_F(Loader, GivesFilesRangesAndFailures) {
  folder_.write("a", "0123456789");
  folder_.write("empty", "");
  const std::vector<std::tuple<sprout_load, sprout_status, Bytes>> cases = {
      {{.path = "a"}, SPROUT_OK, "0123456789"},
      {{.path = "a", .offset = 3, .size = 2}, SPROUT_OK, "34"},
      {{.path = "a", .offset = 8, .size = UINT64_MAX}, SPROUT_OK, "89"},
      {{.path = "a", .offset = 99}, SPROUT_OK, ""},
      {{.path = "a", .mode = SPROUT_LOAD_LADDER, .level = SPROUT_COARSEST}, SPROUT_OK, "0123456789"},
      {{.path = "a", .mode = SPROUT_LOAD_DEADLINE}, SPROUT_OK, "0123456789"},
      {{.path = "empty"}, SPROUT_OK, ""},
      {{.path = "none"}, SPROUT_NOT_FOUND, ""},
      {{.path = ""}, SPROUT_INVALID, ""}};
  for (const auto& [load, status, bytes] : cases) {
    loading_.load(load);
    loading_.finish();
    EXPECT_EQ(loading_.results.back().status, status) << load.path;
    EXPECT_EQ(loading_.results.back().bytes, bytes);
    EXPECT_TRUE(loading_.results.back().last);
  }
  EXPECT_EQ(loading_.results.size(), cases.size());
}

TEST_F(Loader, RefusesWrongArguments) {
  EXPECT_THROW(loading_.load({}), sdk::Failure);
  EXPECT_THROW(loading_.load({.path = "a", .type = SPROUT_MAX_TYPES}), sdk::Failure);
  EXPECT_THROW(loading_.load({.path = "a", .mode = SPROUT_LOAD_LADDER, .size = 1}), sdk::Failure);
  EXPECT_EQ(sprout_loader_pending(loading_.loader), 0U);
}

TEST_F(Loader, ADrainKeepsToItsBytesButAlwaysGivesOne) {
  folder_.write("a", Bytes(1000, 'a'));
  for (const auto& [bytes, most] : {std::pair(2500U, 2U), {1U, 1U}}) {
    for (int i = 0; i < 50; ++i) loading_.load({.path = "a"});
    const sprout_budget budget{.bytes = bytes};
    while (sprout_loader_pending(loading_.loader) > 0) ASSERT_LE(sprout_loader_drain(loading_.loader, &budget), most);
  }
  EXPECT_EQ(loading_.results.size(), 100U);
}

TEST_F(Loader, ReadsOnAfterMuchWasLeftUndrained) {
  folder_.write("large", test::noise(10'000'000, 1));
  const sprout_load load{.path = "large", .on_loaded = [](void* sum, sprout_loaded* loaded) {
                           *static_cast<size_t*>(sum) += loaded->view.size;
                         }};
  size_t sum = 0;
  for (sprout_load each : std::vector(12, load)) {
    each.user = &sum;
    sprout_loader_load(loading_.loader, &each, nullptr, nullptr);
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  loading_.finish();
  EXPECT_EQ(sum, 120'000'000U);
}

TEST_F(Loader, EveryLoadEndsOnceUnlessItIsCancelled) {
  folder_.write("a", "a");
  std::mt19937 random(1);
  std::set<uint64_t> open;
  const auto check = [&] {
    for (const auto& result : std::exchange(loading_.results, {})) EXPECT_EQ(open.erase(result.id), 1U);
  };
  uint64_t last = 0;
  for (int i = 0; i < 5000; ++i) {
    const uint64_t some = last - random() % 8;
    switch (random() % 5) {
      case 0:
        sprout_loader_cancel(loading_.loader, some);
        open.erase(some);
        break;
      case 1:
        sprout_loader_reprioritize(loading_.loader, some, 0, static_cast<int16_t>(random()));
        break;
      case 2:
        sprout_loader_drain(loading_.loader, nullptr);
        check();
        break;
      default:
        open.insert(last = loading_.load({.path = i % 2 == 0 ? "a" : "none"}));
    }
  }
  loading_.finish();
  check();
  EXPECT_THAT(open, testing::IsEmpty());
}

}  // namespace
}  // namespace sprout
