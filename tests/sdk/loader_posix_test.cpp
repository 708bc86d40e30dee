#include <sprout/world.h>

#include "tests/sdk/installed_posix.hpp"
#include "tests/world/loading.hpp"

// The async loader and the world, with files that must be downloaded.
namespace sprout {
namespace {

using test::Loading;
using testing::ElementsAre;
using testing::Field;

class Loader : public test::Sdk {
 protected:
  // Files named 0_0, 1_0 and so on, each with a ladder of 100, 20 and 1 KB.
  void install_ladders(int count, const std::string& rate) {
    for (int i = 0; i < count; ++i) {
      files_[fmt::format("cells/{}_0", i)] = test::noise(100'000, 10 + i);
      folder_.write(fmt::format("build/lod/half/{}_0", i), test::noise(20'000, 30 + i));
      folder_.write(fmt::format("build/lod/least/{}_0", i), test::noise(1000, 50 + i));
    }
    install(rate, "[[rule]]\nmatch = 'cells/*'\nstand_in = { file = ['lod/half/{stem}', 'lod/least/{stem}'] }");
  }
};

TEST_F(Loader, DownloadsByTypeThenPrecedenceThenNewestFirst) {
  for (const char* name : {"a", "c", "e", "g", "i", "k"}) {
    files_[name] = test::noise(40'000, static_cast<uint64_t>(name[0]));
    files_[fmt::format("{}-gap", name)] = test::noise(9000, static_cast<uint64_t>(name[0]) + 1);
  }
  files_["a"] = test::noise(200'000, 1);  // holds the line while the others are asked for
  install("100KB/s");
  Loading loading(*game_);
  sprout_loader_set_type(loading.loader, 1, SPROUT_HIGH, nullptr);
  const uint64_t high = loading.load({.path = "a", .type = 1});
  const uint64_t raised = loading.load({.path = "c"});
  const uint64_t older = loading.load({.path = "e"});
  const uint64_t newer = loading.load({.path = "g"});
  const uint64_t last = loading.load({.path = "i", .precedence = -1});
  sprout_loader_cancel(loading.loader, loading.load({.path = "k", .precedence = -2}));
  sprout_loader_reprioritize(loading.loader, raised, 0, 1);
  loading.finish();
  std::vector<uint64_t> order;
  for (const Loading::Result& result : loading.results) order.push_back(result.id);
  EXPECT_THAT(order, ElementsAre(high, raised, newer, older, last));
  EXPECT_TRUE(loading.results.back().bytes == files_["i"]);
  EXPECT_EQ(game_->residency("k").present, 0U);
}

TEST_F(Loader, ClimbsALadderAndMeetsADeadlineWithWhatItHas) {
  install_ladders(2, "100KB/s");
  Loading loading(*game_);
  const auto outcomes = [&](const sprout_load& load) {
    loading.results.clear();
    loading.load(load);
    loading.finish();
    return loading.results;
  };
  const auto level = [](uint32_t number) { return Field(&Loading::Result::level, number); };
  EXPECT_EQ(outcomes({.path = "level/map", .mode = SPROUT_LOAD_DEADLINE, .deadline_ms = 50}).at(0).status,
            SPROUT_TIMEOUT);
  EXPECT_EQ(outcomes({.path = "cells/0_0", .mode = SPROUT_LOAD_HERE}).at(0).status, SPROUT_ABSENT);
  EXPECT_THAT(outcomes({.path = "cells/0_0", .mode = SPROUT_LOAD_LADDER, .level = 1}), ElementsAre(level(2), level(1)));
  EXPECT_THAT(outcomes({.path = "cells/0_0", .mode = SPROUT_LOAD_DEADLINE, .deadline_ms = 50}), ElementsAre(level(1)));
  EXPECT_THAT(outcomes({.path = "cells/1_0", .mode = SPROUT_LOAD_DEADLINE, .deadline_ms = 60'000}),
              ElementsAre(level(0)));
  EXPECT_TRUE(loading.results.at(0).bytes == files_["cells/1_0"]);
}

TEST_F(Loader, AFailedDownloadEndsALadderAfterTheRungThatIsHere) {
  install();
  Loading loading(*game_);
  loading.load({.path = "art/hero", .level = 1});
  loading.finish();
  remove_tree(folder_ / "repo/packs");
  loading.load({.path = "art/hero", .mode = SPROUT_LOAD_LADDER});
  loading.finish();
  ASSERT_EQ(loading.results.size(), 3U);
  EXPECT_EQ(loading.results[1].bytes, "blurry");
  EXPECT_EQ(loading.results[2].status, SPROUT_NETWORK);
}

TEST_F(Loader, AWorldSpendsItsBudgetOnTheNearestCells) {
  install_ladders(5, "1GB/s");
  Loading loading(*game_);
  const sprout_layer layer{.path = "cells/{x}_{y}",
                           .radius = 60,
                           .detail_radius = {12, 25},
                           .on_loaded = [](void*, int32_t, int32_t, sprout_loaded*) {}};
  const sprout_world_options options{.cell_size = 10, .layers = &layer, .layer_count = 1, .budget_bytes = 150'000};
  sprout_world* world = nullptr;
  ASSERT_EQ(sprout_world_create(game_->get(), loading.loader, &options, &world, nullptr), SPROUT_OK);
  const auto levels_from = [&](double x) {
    const sprout_viewer viewer{{x, 5}, {}, 1};
    for (int round = 0; round < 12; ++round) {
      sprout_world_update(world, &viewer, nullptr);
      loading.finish();
    }
    std::string levels;
    for (int cell = 0; cell < 5; ++cell) levels += std::to_string(sprout_world_cell(world, 0, cell, 0).level);
    return levels;
  };
  sprout_forecast forecast{.outlook = SPROUT_COUNTING};
  while (forecast.outlook == SPROUT_COUNTING)
    ASSERT_EQ(sprout_world_forecast(world, {1, 5}, &forecast, nullptr), SPROUT_OK);
  EXPECT_EQ(forecast.playable_bytes, 5000U);
  EXPECT_EQ(levels_from(1), "01122");
  EXPECT_EQ(levels_from(49), "22110");
  sprout_world_destroy(world);
}

}  // namespace
}  // namespace sprout
