#include <random>

#include "core/files.hpp"
#include "core/format/paged.hpp"
#include "tests/world/paged.hpp"

namespace sprout {
namespace {

class Texture : public test::WithAtlas {
 protected:
  sprout_texture* open(const char* path) {
    sprout_texture* texture = nullptr;
    EXPECT_EQ(sprout_texture_open(atlas_, path, 0, &texture, &error_), SPROUT_OK);
    loading_.finish();
    return texture;
  }
  void commit() {
    sprout_atlas_commit(atlas_, 0.1);
    loading_.finish();
  }
  std::string at(const sprout_texture* texture, sprout_page page) {
    return slots_[sprout_texture_lookup(texture, page).slot];
  }
};

TEST_F(Texture, FallsBackToTheBestResidentLevel) {
  write_texture("t", 5, 3);
  create_atlas(8);
  sprout_texture* texture = open("t");
  EXPECT_EQ(at(texture, {0, 4, 2}), "3:0,0");
  sprout_texture_want(texture, {1, 2, 1}, 0, 1);
  sprout_texture_want(texture, {0, 0, 0}, 0, 1);
  sprout_texture_want(texture, {0, 5, 0}, 0, 1);
  commit();
  EXPECT_EQ(at(texture, {0, 4, 2}), "1:2,1");
  EXPECT_EQ(at(texture, {0, 0, 0}), "0:0,0");
  EXPECT_EQ(at(texture, {1, 0, 0}), "3:0,0");
  EXPECT_EQ(uploads_.size(), 3U);
}

TEST_F(Texture, TooFewSlotsGoToTheCoarsestAndThenByPrecedence) {
  write_texture("t", 4, 1);
  create_atlas(2);
  sprout_texture* texture = open("t");
  for (int round = 0; round < 3; ++round) {
    for (uint32_t x = 0; x < 4; ++x) sprout_texture_want(texture, {0, x, 0}, x == 2 ? 900 : 100, 1);
    commit();
  }
  EXPECT_THAT(uploads_, testing::ElementsAre(testing::Pair("t 0:2,0", 1), testing::Pair("t 2:0,0", 1)));
}

TEST_F(Texture, TheIndirectionTableAlwaysAgreesWithTheSlots) {
  write_texture("t", 45, 37);
  create_atlas(12);
  sprout_texture* texture = open("t");
  std::mt19937 random(3);
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  for (int round = 0; round < 60; ++round) {
    for (uint32_t left = below(15); left > 0; --left) {
      const uint32_t level = below(6);
      sprout_texture_want(texture, {level, below(45) >> level, below(37) >> level}, static_cast<int16_t>(random()), 1);
    }
    commit();
    const sprout_page_entry* entry = sprout_texture_indirection(texture);
    for (uint32_t i = 0; i < 45 * 37; ++i, ++entry) {
      ASSERT_EQ(entry->slot, sprout_texture_lookup(texture, {0, i % 45, i / 45}).slot);
      ASSERT_EQ(slots_[entry->slot], test::page_name({entry->level, i % 45 >> entry->level, i / 45 >> entry->level}));
    }
  }
}

TEST_F(Texture, NamesAFileThatIsMissingCutOrNotPaged) {
  write_texture("t", 2, 2);
  const Bytes whole = read_file(folder_ / "t");
  create_atlas(4);
  sprout_texture_info info;
  EXPECT_EQ(sprout_texture_get_info(open("none"), &info, &error_), SPROUT_NOT_FOUND);
  for (size_t size = 0; size < whole.size(); ++size) {
    folder_.write("cut", whole.substr(0, size));
    sprout_texture* texture = open("cut");
    EXPECT_THAT(sprout_texture_get_info(texture, &info, &error_), testing::AnyOf(SPROUT_INVALID, SPROUT_CORRUPT));
    EXPECT_THAT(error_.message, testing::HasSubstr("paged texture"));
    sprout_texture_close(texture);
  }
}

TEST(PageTable, CutsAfterEachPageButJoinsTinyOnes) {
  const Bytes page(3000, 'p');
  const Bytes file =
      PageTable::write(2, 2, [&](PageId id) { return ByteView(page).substr(0, id.y == 1 && id.x == 0 ? 10 : 3000); });
  const size_t size = PageTable::size_from(file);
  EXPECT_THAT(PageTable(ByteView(file).substr(0, size), file.size()).cuts(),
              testing::ElementsAre(size + 3000, size + 6000, size + 9000, size + 12'010));
}

}  // namespace
}  // namespace sprout
