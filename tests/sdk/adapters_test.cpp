#include <SDL_error.h>
#include <sprout/physfs.h>
#include <sprout/sdl2.h>

#include <array>
#include <sprout/sprout.hpp>

#include "tests/support/support.hpp"

// The adapters under the real SDL and PhysicsFS. The samples of docs/sdk.md run them on an install.
namespace sprout {
namespace {

class Adapters : public testing::Test {
 protected:
  Adapters() {
    folder_.write("game/art/hero", "0123456789");
    folder_.write("game/art/tree", "");
    folder_.write("other/art/hero", "other");
    folder_.write("other/only/here", "");
    game_.emplace((folder_ / "game").c_str());
  }

  test::TempFolder folder_;
  std::optional<sdk::Game> game_;
  std::array<char, 100> buffer_{};
};

TEST_F(Adapters, SdlReadsWholeObjectsAndSeeks) {
  SDL_RWops* stream = sprout_rwops_open(game_->get(), "art/hero", nullptr);
  ASSERT_NE(stream, nullptr);
  EXPECT_EQ(SDL_RWsize(stream), 10);
  EXPECT_EQ(SDL_RWread(stream, buffer_.data(), 4, SIZE_MAX), 2U);
  EXPECT_STREQ(buffer_.data(), "01234567");
  EXPECT_EQ(SDL_RWtell(stream), 8);
  EXPECT_EQ(SDL_RWseek(stream, -9, RW_SEEK_CUR), -1);
  EXPECT_EQ(SDL_RWseek(stream, -1, RW_SEEK_END), 9);
  EXPECT_EQ(SDL_ReadU8(stream), '9');
  EXPECT_EQ(SDL_RWseek(stream, 50, RW_SEEK_SET), 50);
  EXPECT_EQ(SDL_RWread(stream, buffer_.data(), 1, 1), 0U);
  EXPECT_EQ(SDL_RWwrite(stream, "x", 1, 1), 0U);
  EXPECT_EQ(SDL_RWclose(stream), 0);
  EXPECT_EQ(sprout_rwops_open(game_->get(), "100%s", nullptr), nullptr);
  EXPECT_THAT(SDL_GetError(), testing::HasSubstr("100%s"));
}

class PhysicsFs : public Adapters {
 protected:
  void SetUp() override {
    ASSERT_NE(PHYSFS_init(nullptr), 0);
    ASSERT_NE(sprout_physfs_mount(game_->get(), nullptr, "game", nullptr, 1), 0);
  }
  void TearDown() override { EXPECT_NE(PHYSFS_deinit(), 0); }

  static std::vector<std::string> names(const char* folder) {
    std::vector<std::string> found;
    char** list = PHYSFS_enumerateFiles(folder);
    for (char** name = list; name != nullptr && *name != nullptr; ++name) found.emplace_back(*name);
    PHYSFS_freeList(list);
    return found;
  }
};

TEST_F(PhysicsFs, ReadsSeeksAndStats) {
  PHYSFS_File* file = PHYSFS_openRead("/art/hero");
  ASSERT_NE(file, nullptr);
  EXPECT_NE(PHYSFS_seek(file, 6), 0);
  EXPECT_EQ(PHYSFS_readBytes(file, buffer_.data(), buffer_.size()), 4);
  EXPECT_STREQ(buffer_.data(), "6789");
  EXPECT_NE(PHYSFS_eof(file), 0);
  EXPECT_EQ(PHYSFS_seek(file, 11), 0);
  EXPECT_NE(PHYSFS_close(file), 0);
  PHYSFS_Stat stat{};
  ASSERT_NE(PHYSFS_stat("art", &stat), 0);
  EXPECT_EQ(stat.filetype, PHYSFS_FILETYPE_DIRECTORY);
  EXPECT_EQ(PHYSFS_openRead("art/none"), nullptr);
  EXPECT_EQ(PHYSFS_getLastErrorCode(), PHYSFS_ERR_NOT_FOUND);
}

TEST_F(PhysicsFs, TakesItsPlaceAmongOtherMounts) {
  ASSERT_NE(PHYSFS_mount((folder_ / "other").c_str(), nullptr, 1), 0);
  EXPECT_STREQ(PHYSFS_getRealDir("art/hero"), "game");
  EXPECT_THAT(names("art"), testing::ElementsAre("hero", "tree"));
  EXPECT_THAT(names("only"), testing::ElementsAre("here"));
  EXPECT_EQ(sprout_physfs_mount(game_->get(), nullptr, "game", "again", 1), 0);
  EXPECT_NE(sprout_physfs_mount(game_->get(), nullptr, "second", "again", 1), 0);
  EXPECT_THAT(names("again"), testing::ElementsAre("art"));
  EXPECT_NE(PHYSFS_unmount("game"), 0);
  EXPECT_THAT(names("art"), testing::ElementsAre("hero"));
  EXPECT_EQ(PHYSFS_mount(folder_.write("mod.sprout", "not an archive").c_str(), nullptr, 1), 0);
}

}  // namespace
}  // namespace sprout
