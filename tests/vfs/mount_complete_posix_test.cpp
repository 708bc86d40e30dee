#include "tests/vfs/mounted_posix.hpp"

// On a complete install, listings and opens give the kernel more than it asks for.
namespace sprout::test {
namespace {

using testing::IsEmpty;

class Complete : public Mounted {
 protected:
  void SetUp() override {
    Mounted::SetUp();
    if (!IsSkipped()) content_->with([](State& state) { state.complete = true; });
  }
};

TEST_F(Complete, ListedFilesOfAnySizeReadWhole) {
  std::map<std::string, Bytes> files;
  for (const size_t size : {0, 1, 4096, 4097, 131'071, 131'072, 131'073, 400'000})
    files[fmt::format("data/{}", size)] = noise(size, size);
  for (size_t i = 0; i < 300; ++i) files[fmt::format("data/more-{}", i)] = noise(i, i);
  for (const auto& [path, bytes] : files) folder_.write(join("build", path), bytes);
  mount();
  EXPECT_EQ(os::list(at("data")).size(), files.size() + 1);
  for (const auto& [path, bytes] : files) EXPECT_EQ(read_file(at(path)), bytes) << path;
}

TEST_F(Complete, AListingSavesTheLookupsAndAnOpenTheFirstReads) {
  add("data/small", {{.bytes = "small"}});
  mount();
  os::list(at("data"));
  os::remove(folder_ / "build/data/plain");
  EXPECT_TRUE(os::info(at("data/plain")));
  const os::File file(at("data/small"), os::Open::read);
  content_->with([](State& state) { state.levels.at("data/small")[0].bytes = "later"; });
  EXPECT_EQ(read_file(at("data/small")), "small");
}

TEST_F(Complete, AListingChoosesNoStandInAndHidesNothingOfThePlayers) {
  add("data/early", {{.bytes = "real", .here = false}, {.bytes = "blur"}});
  add("data/late", {{.bytes = "real", .here = false}, {.bytes = "blur"}});
  folder_.write("player/data/plain", "the player's");
  mount();
  os::list(at("data"));
  arrive("data/early");
  EXPECT_EQ(read_file(at("data/early")), "real");
  EXPECT_EQ(read_file(at("data/late")), "blur");
  EXPECT_EQ(read_file(at("data/plain")), "the player's");
}

TEST_F(Complete, AnOpenWaitsForNoDownload) {
  add("optional", {{.bytes = "optional", .here = false}});
  mount();
  const os::File file(at("optional"), os::Open::read);
  EXPECT_THAT(state().blocked, IsEmpty());
  arrive("optional");
  EXPECT_EQ(read_file(at("optional")), "optional");
}

}  // namespace
}  // namespace sprout::test
