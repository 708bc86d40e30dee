#include <sprout/world.h>

#include <cmath>
#include <set>

#include "tests/world/paged.hpp"
#include "vfs/world/aim.hpp"

namespace sprout {
namespace {

using testing::Each;
using testing::Pair;
using Place = std::pair<int, int>;

// Cells of 10 m, from -4 to 9.
class World : public test::WithAtlas {
 protected:
  World() {
    for (int i = 0; i < 14 * 14; ++i) folder_.write(fmt::format("{}_{}", i % 14 - 4, i / 14 - 4), Bytes(100, 'c'));
  }
  ~World() override { sprout_world_destroy(world_); }

  sprout_layer files(sprout_layer layer) {
    if (layer.path == nullptr) layer.path = "{x}_{y}";
    layer.user = this;
    layer.on_loaded = [](void* user, int32_t x, int32_t y, sprout_loaded*) {
      static_cast<World*>(user)->held_.emplace(x, y);
      ++static_cast<World*>(user)->loads_[{x, y}];
    };
    layer.on_dropped = [](void* user, int32_t x, int32_t y) {
      EXPECT_EQ(static_cast<World*>(user)->held_.erase({x, y}), 1U);
    };
    return layer;
  }
  sprout_status create(const sprout_layer& layer, sprout_world_options options = {}) {
    options.cell_size = 10;
    options.layers = &layer;
    options.layer_count = 1;
    return sprout_world_create(game_.get(), loading_.loader, &options, &world_, &error_);
  }
  void stand(double x, double y, sprout_point velocity = {}) {
    const sprout_viewer viewer{{x, y}, velocity, 0.2};
    for (int round = 0; round < 2; ++round) {
      ASSERT_EQ(sprout_world_update(world_, &viewer, &error_), SPROUT_OK);
      loading_.finish();
    }
  }
  sprout_cell_state state(int x, int y) const { return sprout_world_cell(world_, 0, x, y).state; }

  sprout_world* world_ = nullptr;
  std::set<Place> held_;
  std::map<Place, int> loads_;
};

TEST_F(World, KeepsTheNineCellsRoundThePlayer) {
  ASSERT_EQ(create(files({})), SPROUT_OK);
  stand(-1, 9);
  EXPECT_EQ(held_, std::set<Place>({{-2, -1}, {-2, 0}, {-2, 1}, {-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 0}, {0, 1}}));
  stand(95, 55);
  EXPECT_EQ(held_.size(), 6U);
  EXPECT_EQ(state(10, 5), SPROUT_CELL_EMPTY);
  sprout_world_destroy(std::exchange(world_, nullptr));
  EXPECT_TRUE(held_.empty());
}

TEST_F(World, PacingOverABorderLoadsNothingTwice) {
  ASSERT_EQ(create(files({})), SPROUT_OK);
  for (int step = 0; step < 20; ++step) stand(step % 2 == 0 ? 6 : 14, 5);
  EXPECT_EQ(loads_.size(), 12U);
  EXPECT_THAT(loads_, Each(Pair(testing::_, 1)));
}

TEST_F(World, KeepsTheCellsThatWereLeftLastWhileTheBudgetAllows) {
  ASSERT_EQ(create(files({.radius = 1, .leave_radius = 1, .keep = 3}), {.budget_bytes = 300}), SPROUT_OK);
  for (const double x : {5, 15, 25, 35}) stand(x, 5);
  EXPECT_EQ(held_, std::set<Place>({{1, 0}, {2, 0}, {3, 0}}));
  EXPECT_EQ(state(1, 0), SPROUT_CELL_KEPT);
  stand(15, 5);
  EXPECT_EQ(state(1, 0), SPROUT_CELL_LOADED);
  EXPECT_THAT(loads_, Each(Pair(testing::_, 1)));
}

TEST_F(World, LoadsAlongTheVelocityAndAtAHint) {
  ASSERT_EQ(create(files({.radius = 1})), SPROUT_OK);
  sprout_world_hint(world_, {75, 75}, 1, nullptr);
  stand(5, 5, {8, 0});
  EXPECT_EQ(held_, std::set<Place>({{0, 0}, {1, 0}, {2, 0}, {7, 7}}));
  for (int i = 0; i < 3; ++i) stand(5, 5);
  EXPECT_EQ(state(7, 7), SPROUT_CELL_UNWANTED);
}

TEST_F(World, TheBaseWorldStaysWhereverThePlayerGoes) {
  ASSERT_EQ(create(files({.path = "3_3"})), SPROUT_OK);
  stand(5, 5);
  stand(1e6, -1e6, {1e9, 0});
  EXPECT_THAT(loads_, testing::ElementsAre(Pair(Place(0, 0), 1)));
  EXPECT_EQ(held_.size(), 1U);
}

TEST_F(World, PagesAreFineNearbyAndCoarserWhileFramesAreSlow) {
  write_texture("p0_0", 4, 4);
  create_atlas(64);
  ASSERT_EQ(
      create({.path = "p{x}_{y}", .radius = 12, .detail_radius = {1, 4}, .atlas = atlas_}, {.frame_seconds = 0.02}),
      SPROUT_OK);
  stand(1, 1);
  EXPECT_THAT(uploads_, testing::ElementsAre(Pair("p0_0 0:0,0", 1), Pair("p0_0 1:0,0", 1), Pair("p0_0 2:0,0", 1)));
  const sprout_viewer slow{{1, 1}, {}, 0.05, 0.05};
  for (int frame = 0; frame < 200; ++frame) sprout_world_update(world_, &slow, nullptr);
  stand(9, 9);
  sprout_world_status status;
  sprout_world_get_status(world_, &status);
  EXPECT_EQ(status.frame_level, 2U);
  EXPECT_EQ(uploads_.size(), 3U);
}

TEST_F(World, NamesWhatIsWrong) {
  const std::pair<sprout_layer, const char*> cases[] = {{files({.path = "{x}"}), "both {x} and {y}"},
                                                        {files({.radius = 501}), "50 cells"},
                                                        {files({.radius = NAN}), "50 cells"},
                                                        {files({.radius = 9, .leave_radius = 8}), "leave_radius"},
                                                        {{.path = "{x}_{y}"}, "an atlas or on_loaded"}};
  for (const auto& [layer, cause] : cases) {
    EXPECT_EQ(create(layer), SPROUT_INVALID);
    EXPECT_THAT(error_.message, testing::HasSubstr(cause));
  }
  ASSERT_EQ(create(files({})), SPROUT_OK);
  const sprout_viewer lost{{NAN, 0}};
  EXPECT_EQ(sprout_world_update(world_, &lost, &error_), SPROUT_INVALID);
}

TEST(Aim, TriesALevelThatIsTooSlowEverMoreRarely) {
  using enum world::Aim::Evidence;
  world::Aim aim(world::Aim::Trials::costly);
  int changes = 0;
  for (int tenth = 0; tenth < 6000; ++tenth) {
    const uint32_t before = aim.level();
    aim.observe(before == 0 ? too_fine : too_coarse, 0.1, 2);
    changes += aim.level() != before ? 1 : 0;
  }
  EXPECT_EQ(aim.level(), 1U);
  EXPECT_THAT(changes, testing::AllOf(testing::Ge(3), testing::Le(9))) << "in ten minutes";
}

TEST(Aim, IgnoresEvidenceThatDoesNotLast) {
  using enum world::Aim::Evidence;
  world::Aim aim(world::Aim::Trials::free);
  for (int second = 0; second < 100; ++second) aim.observe(second % 2 == 0 ? too_fine : right, 1, 2);
  EXPECT_EQ(aim.level(), 0U);
}

}  // namespace
}  // namespace sprout
