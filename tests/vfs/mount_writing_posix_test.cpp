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

TEST_F(Writing, AChangeThatRestoresTheTimeIsKept) {
  for (const char* name : {"edited", "touched"}) folder_.write(join("build", name), "game");
  mount();
  EXPECT_EQ(run(R"(
    : <>edited; touch -r edited time; printf G 1<>edited; touch -r time ../player/edited
    : <>touched; touch -r touched touched)"),
            0);
  mount_.reset();
  EXPECT_EQ(players("edited") + players("touched"), "Gamegame");
}

TEST_F(Writing, ACopyStaysWhileAnotherMountMayUseIt) {
  vfs::MountOptions second = options_;
  second.mountpoint = folder_ / "second";
  {
    const vfs::Mount other(*content_, second);
    mount();
    EXPECT_EQ(run(": <>data/plain"), 0);
    const os::File save(folder_ / "second/data/plain", os::Open::edit);
    const std::string draft = folder_.write("player/.sprout/drafts/busy", "");
    mount();
    EXPECT_TRUE(os::info(draft));
    mount_.reset();
    save.write_at(0, "P");
  }
  EXPECT_EQ(players("data/plain"), "Plain");
  EXPECT_THAT(os::list(folder_ / "player/.sprout/drafts"), testing::IsEmpty());
}

TEST_F(Writing, AnUnchangedCopyIsDroppedAfterAKill) {
  mount();
  EXPECT_EQ(run(": <>data/plain"), 0);
  os::rename(options_.player_folder, folder_ / "at the kill");
  mount_.reset();
  os::rename(folder_ / "at the kill", options_.player_folder);
  EXPECT_EQ(players("data/plain"), "plain");
  folder_.write("player/.sprout/unchanged/1", "{cut sh");
  const std::string newer = folder_.write("player/.sprout/unchanged/2", R"({"format":2})");
  folder_.write("build/data/plain", "updated");
  mount();
  EXPECT_EQ(read_file(at("data/plain")), "updated");
  EXPECT_TRUE(os::info(newer));
}

TEST_F(Writing, WindowsStyleLookupTakesBackslashes) {
  use_lookup(Lookup::windows);
  mount();
  EXPECT_EQ(read_file(at(R"(Data\PLAIN)")), "plain");
  EXPECT_THAT(os::list(at("data")), UnorderedElementsAre("plain"));
  EXPECT_EQ(run(R"(
    mkdir 'DATA\Saves'; printf one >'.\data\saves\new'; mv 'data\saves\NEW' 'data\saves\slot'; : <>'data\plain'
    cat 'data/saves/..\plain' >>'data\saves\slot'; test ! -e '..\build'; test ! -e '.sprout\lock')"),
            0);
  EXPECT_THAT(os::list(at("data")), UnorderedElementsAre(testing::StrCaseEq("plain"), "Saves"));
  EXPECT_EQ(read_file(at("data/saves/slot")), "oneplain");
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
