#include "core/os/mapping.hpp"
#include "tests/vfs/mounted_posix.hpp"

namespace sprout::test {
namespace {

using testing::UnorderedElementsAre;

class Writing : public Mounted {
 protected:
  Bytes players(std::string_view path) const { return read_file(join(options_.player_folder, path)); }
};

TEST_F(Writing, LandsInThePlayersFolderAndIsListedWithTheData) {
  os::set_mode(folder_ / "build/data", 0555);
  mount();
  EXPECT_THAT(os::list(at("data")), UnorderedElementsAre("plain"));
  EXPECT_EQ(run(R"(
    test ! -e data/saves
    mkdir -p data/new/deep; echo one >data/new/deep/slot; mv data/new data/saves; echo two >>data/saves/deep/slot
    echo abcdef >data/log; truncate -s 3 data/log; chmod 600 data/log; touch -d @1000 data/log; sync data/log data
    ln -s saves/deep/slot data/last; echo x >gone; rm gone; mkdir gone; rmdir gone)"),
            0);
  os::set_mode(folder_ / "build/data", 0755);
  mount();
  EXPECT_THAT(os::list(at("")), UnorderedElementsAre("data"));
  EXPECT_THAT(os::list(at("data")), UnorderedElementsAre("plain", "saves", "log", "last"));
  EXPECT_EQ(read_file(at("data/last")), "one\ntwo\n");
  EXPECT_EQ(players("data/log"), "abc");
  EXPECT_EQ(os::info(at("data/log"))->mode, 0600);
  EXPECT_EQ(os::info(at("data/log"))->modified, 1'000'000'000'000);
  EXPECT_THAT(os::list(folder_ / "build/data"), UnorderedElementsAre("plain"));
}

TEST_F(Writing, ThroughAMapping) {
  mount();
  {
    const os::Mapping mapped(os::File(at("data/plain"), os::Open::edit).native(), 5, os::Access::write);
    mapped.data()[0] = 'P';
  }
  EXPECT_TRUE(eventually([&] { return players("data/plain") == "Plain"; }));
}

TEST_F(Writing, AnOpenFileOutlivesItsName) {
  mount();
  const os::File file = os::File::temporary(at("data"));
  file.write_at(0, "scratch");
  file.resize(3);
  EXPECT_EQ(file.info().size, 3);
  EXPECT_THAT(os::list(at("data")), UnorderedElementsAre("plain"));
}

TEST_F(Writing, AGameFileIsCopiedFirst) {
  for (const char* name : {"appended", "cut", "replaced"}) folder_.write(join("build", name), "game");
  add("emptied", {{.bytes = "never downloaded", .here = false}});
  mount();
  EXPECT_EQ(read_file(at("appended")), "game");
  EXPECT_EQ(run("printf ! >>appended; printf new >emptied"), 0);
  EXPECT_EQ(::truncate(at("cut").c_str(), 2), 0);
  replace_file(at("replaced"), "mine");
  for (int runs = 0; runs < 2; ++runs, mount()) {
    EXPECT_EQ(read_file(at("appended")) + read_file(at("cut")) + read_file(at("emptied")), "game!ganew");
    EXPECT_EQ(read_file(at("replaced")), "mine");
  }
  EXPECT_EQ(read_file(folder_ / "build/appended"), "game");
  os::remove(at("appended"));
  EXPECT_EQ(read_file(at("appended")), "game");
}

TEST_F(Writing, GameDataCannotBeRemoved) {
  mount();
  EXPECT_THAT([&] { os::remove(at("data/plain")); }, fails(Fault::io, "Read-only"));
  EXPECT_THAT([&] { os::rename(at("data"), at("other")); }, fails(Fault::io, "Read-only"));
  EXPECT_THAT([&] { os::make_folder(at(".sprout")); }, fails(Fault::io, "not permitted"));
  EXPECT_EQ(read_file(at("data/plain")), "plain");
}

TEST_F(Writing, AFileThatTheGameLeftAsItWasStillGetsUpdates) {
  mount();
  EXPECT_EQ(run("chmod +x data/plain; test -x data/plain; : <>data/plain"), 0);
  folder_.write("build/data/plain", "updated");
  mount();
  EXPECT_EQ(read_file(at("data/plain")), "updated");
}

TEST_F(Writing, ALaterReleaseHidesNothingOfThePlayers) {
  mount();
  EXPECT_EQ(run("for f in file merged/a was_file was_folder/a; do mkdir -p $(dirname $f); printf mine >$f; done"), 0);
  for (const char* path : {"file", "merged/b", "was_file/b", "was_folder"}) folder_.write(join("build", path), "game");
  mount();
  for (const char* path : {"file", "merged/a", "was_file", "was_folder/a"}) EXPECT_EQ(read_file(at(path)), "mine");
  EXPECT_THAT(os::list(at("merged")), UnorderedElementsAre("a", "b"));
}

TEST_F(Writing, WindowsStyleLookupCoversThePlayersFiles) {
  use_lookup(Lookup::windows);
  mount();
  EXPECT_EQ(run("test ! -e data/SAVE; cat data/plain >DATA/Save; printf ! >>Data/PLAIN; printf ? >>data/save"), 0);
  for (int runs = 0; runs < 2; ++runs, mount()) {
    EXPECT_EQ(read_file(at("data/SAVE")) + read_file(at("data/plain")), "plain?plain!");
    EXPECT_THAT(os::list(at("data")), UnorderedElementsAre("plain", "Save"));
    EXPECT_THAT(os::list(at("")), UnorderedElementsAre("data"));
  }
}

}  // namespace
}  // namespace sprout::test
