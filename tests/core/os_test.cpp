// What core/os promises on every platform.
#include <condition_variable>

#include "core/files.hpp"
#include "core/os/mapping.hpp"
#include "core/os/nearby_paths.hpp"
#include "core/units.hpp"
#include "tests/core/os_child/child.hpp"
#include "tests/support/support.hpp"

namespace sprout::os {
namespace {

using test::appears;
using test::child;
using test::fails;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

struct Os : testing::Test {
  test::TempFolder temp;
};

TEST_F(Os, NearbyPathsChangeNoAnswer) {
  std::vector<std::string> paths;
  for (const char* folder : {"a", "a/b", "ab"}) {
    make_folder(temp / folder);
    for (const char* name : {"1", "2"}) replace_file(temp / join(folder, name), join(folder, name));
  }
  for (const char* folder : {"a", "a/b", "ab", "a/1", "absent"}) {
    for (const char* name : {"1", "2", "absent"}) paths.push_back(temp / join(folder, name));
  }
  std::vector<std::string> order;
  for (const char step : test::noise(500, 1)) order.push_back(paths[(order.size() / 4 + (step & 3)) % paths.size()]);
  const auto answers = [&] {
    std::vector<std::pair<std::optional<FileInfo>, std::optional<Bytes>>> all(order.size());
    std::ranges::transform(order, all.begin(),
                           [](const std::string& path) { return std::pair(info(path), read_file_if_exists(path)); });
    return all;
  };
  const auto expected = answers();
  const NearbyPaths nearby;
  EXPECT_EQ(answers(), expected);
}

TEST_F(Os, NearbyPathsForgetTheirFolderAtTheEnd) {
  const auto read_twice = [&] {
    const NearbyPaths nearby;
    return read_file(temp / "a/file") + read_file(temp / "a/file");
  };
  for (const std::string text : {"old", "new"}) {
    make_folder(temp / "a");
    replace_file(temp / "a/file", text);
    EXPECT_EQ(read_twice(), text + text);
    ASSERT_TRUE(rename_if_free(temp / "a", temp / text));
  }
}

TEST_F(Os, ReadsAndWritesAtOffsets) {
  const File file(temp / "a", Open::create);
  file.write_at(3, "def\r\n\x1a");
  file.write_at(0, "abc");
  Bytes bytes(20, '?');
  EXPECT_EQ(bytes.substr(0, file.read_at(1, bytes)), "bcdef\r\n\x1a");
  EXPECT_EQ(file.read_at(100, bytes), 0);
  file.resize(2);
  file.sync();
  EXPECT_EQ(read_file(temp / "a"), "ab");
}

TEST_F(Os, AppendsFromTwoHandles) {
  const File first(temp / "log", Open::append);
  const File second(temp / "log", Open::append);
  first.append("a");
  second.append("b");
  first.append("c");
  EXPECT_EQ(read_file(temp / "log"), "abc");
}

TEST_F(Os, TellsMissingFromTaken) {
  const std::string path = temp.write("a", "1");
  EXPECT_THAT([&] { File(temp / "none", Open::edit); }, fails(Fault::not_found, "none"));
  EXPECT_THAT([&] { File(path, Open::create); }, fails(Fault::io, "cannot create"));
  EXPECT_FALSE(File::open_if_exists(temp / "none/below"));
  EXPECT_FALSE(info(path + "/below"));
  EXPECT_THAT(list(temp / "none"), IsEmpty());
  EXPECT_FALSE(make_folder(path));
  EXPECT_FALSE(rename_if_free(temp.write("b", "2"), path));
  EXPECT_FALSE(remove_folder(temp.path()));
  remove(temp / "none");
  EXPECT_EQ(read_file(path), "1");
}

TEST_F(Os, DescribesFiles) {
  const std::string path = temp.write("a", "123");
  const FileInfo found = info(path).value();
  EXPECT_EQ(found.kind, FileKind::file);
  EXPECT_EQ(found.size, 3);
  EXPECT_EQ(found.links, 1);
  EXPECT_NEAR(found.modified / 1e9, unix_time(), 3600);
  EXPECT_EQ(found, File(path, Open::read).info());
  EXPECT_NE(found.id, info(temp.write("b", ""))->id);
  EXPECT_EQ(info(temp.path())->kind, FileKind::folder);
  EXPECT_GT(free_space(temp.path()), 0);
}

TEST_F(Os, KeepsLongPathsAndEveryScript) {
  std::string name = "游戏 Игра/100% #é🌱";
  for (int i = 0; i < 6; ++i) name += '/' + std::string(100, 'x');
  const std::string path = temp.write(name, "deep");
  replace_file(path, "deeper");
  EXPECT_EQ(read_file(path), "deeper");
  EXPECT_EQ(absolute(path), path);
  EXPECT_THAT(list(temp / "游戏 Игра"), UnorderedElementsAre("100% #é🌱"));
}

TEST_F(Os, ResolvesPathsThatDoNotExistYet) {
  EXPECT_EQ(absolute(temp / "a/./b/../c/"), temp / "a/c");
  EXPECT_EQ(absolute("new"), join(absolute("."), "new"));
  EXPECT_THAT([] { absolute(""); }, fails(Fault::invalid));
}

TEST_F(Os, ReadOnlyFilesCanBeSyncedReplacedAndRemoved) {
  const std::vector<std::string> paths{temp.write("a", "old"), temp / "b"};
  set_mode(paths[0], 0444);
  File(paths[1], Open::create, 0444).write_at(0, "made");
  sync_many(temp.path(), paths);
  File(paths[0], Open::read).sync();
  for (const std::string& path : paths) EXPECT_EQ(info(path)->mode & 0222, 0);
  replace_file(paths[0], "new");
  remove(paths[1]);
  EXPECT_EQ(read_file(paths[0]), "new");
  EXPECT_THAT(list(temp.path()), UnorderedElementsAre("a"));
}

TEST_F(Os, AnOpenAndMappedFileCanBeRenamedAndRemoved) {
  {
    const File file(temp.write("a", "held"), Open::read);
    const Mapping mapping(file.native(), 4, Access::read);
    rename(temp / "a", temp / "b");
    remove(temp / "b");
    EXPECT_FALSE(info(temp / "b"));
    File(temp / "b", Open::create).write_at(0, "next");
    EXPECT_EQ(mapping.view(), "held");
  }
  EXPECT_THAT(list(temp.path()), UnorderedElementsAre("b"));
  EXPECT_EQ(read_file(temp / "b"), "next");
}

TEST_F(Os, AMappingSeesLaterWrites) {
  const File file(temp.write("a", "old"), Open::edit);
  const Mapping mapping(File(temp / "a", Open::read).native(), 3, Access::read);
  file.write_at(0, "new and longer");
  EXPECT_EQ(mapping.view(), "new");
}

TEST_F(Os, ATemporaryFileLeavesNothing) {
  File::temporary(temp.path()).write_at(0, "scratch");
  EXPECT_THAT(list(temp.path()), IsEmpty());
}

TEST_F(Os, LocksExcludeLocksAndNothingElse) {
  const std::string path = temp.write("lock", "text");
  const File other(path, Open::edit);
  {
    const File holder(path, Open::read);
    ASSERT_TRUE(holder.try_lock(Lock::shared));
    EXPECT_TRUE(File(path, Open::read).try_lock(Lock::shared));
    EXPECT_FALSE(other.try_lock(Lock::exclusive));
    ASSERT_TRUE(holder.try_lock(Lock::exclusive));
    EXPECT_FALSE(other.try_lock(Lock::shared));
    other.write_at(0, "n");
    EXPECT_EQ(read_file(path), "next");
  }
  EXPECT_TRUE(other.try_lock(Lock::exclusive));
}

TEST_F(Os, ASlotIsSharedUntilItsLastHolderLetsGoOrCloses) {
  const std::string path = temp.write("slots", "text");
  const File onlooker(path, Open::edit);
  const File first(path, Open::edit);
  first.share_slot(0);
  {
    const File second(path, Open::edit);
    second.share_slot(0);
    second.share_slot(2);
    first.release_slot(0);
    EXPECT_TRUE(onlooker.is_slot_shared(0));
    EXPECT_FALSE(onlooker.is_slot_shared(1));
    EXPECT_TRUE(onlooker.is_slot_shared(2));
    EXPECT_TRUE(onlooker.try_lock(Lock::exclusive));
    onlooker.write_at(0, "n");
  }
  EXPECT_FALSE(onlooker.is_slot_shared(0));
  EXPECT_FALSE(onlooker.is_slot_shared(2));
}

TEST_F(Os, AChildGetsItsArgumentsVariablesAndFolderUnchanged) {
  const std::vector<std::string> words{"",      "two words", R"(C:\my games\)", R"(say "hi")", R"(a\\"b)",
                                       "*.png", "%PATH%",    "a&b\tc",          "游戏🌱"};
  make_folder(temp / "目录");
  Command command = child({"report", temp / "out"});
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  command.environment = {{"SPROUT_PROBE", "值=1"}};
  command.folder = temp / "目录";
  EXPECT_EQ(Process(command).wait().code, 0);
  std::string expected = command.folder + "|值=1";
  for (const std::string& word : words) expected += '|' + word;
  EXPECT_EQ(read_file(temp / "out"), expected);
}

TEST_F(Os, ReportsHowAChildEnded) {
  const Ending ending = Process(child({"exit", "7"})).wait();
  EXPECT_EQ(ending.code, 7);
  EXPECT_EQ(ending.crash, "");
  EXPECT_THAT([&] { Process({.arguments = {temp / "absent"}}); }, fails(Fault::not_found, "absent"));
}

TEST_F(Os, AChildAndItsLockEndWithTheParent) {
  Process parent(child({"parent", temp / "lock"}));
  ASSERT_TRUE(appears(temp / "lock.held"));
  const File lock(temp / "lock", Open::read);
  EXPECT_FALSE(lock.try_lock(Lock::shared));
  parent.terminate();
  EXPECT_NE(parent.wait().crash, "");
  bool freed = false;
  for (int i = 0; i < 2000 && !freed; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    freed = lock.try_lock(Lock::shared);
  }
  EXPECT_TRUE(freed);
}

TEST_F(Os, ADetachedProgramOutlivesItsParent) {
  EXPECT_EQ(Process(child({"detach", temp / "out"})).wait().code, 0);
  EXPECT_TRUE(appears(temp / "out"));
}

TEST_F(Os, ADetachedProgramIsWatchedUntilItEnds) {
  std::optional<File> lock(std::in_place, temp / "lock", Open::edit_or_create);
  lock->lock(Lock::exclusive);
  const IsRunning is_running = start_detached(child({"await", temp / "lock"}));
  EXPECT_TRUE(is_running());
  lock.reset();
  for (int i = 0; i < 2000 && is_running(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(is_running());
  EXPECT_THAT([&] { start_detached({.arguments = {temp / "absent"}}); }, fails(Fault::not_found, "absent"));
}

// Hangs if a wake-up is lost as a stop callback ends.
TEST(Threads, StopWhileWaiting) {
  std::mutex mutex;
  std::condition_variable_any never;
  int stopped = 0;
  for (int round = 0; round < 300; ++round) {
    std::array<std::jthread, 2> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&](const std::stop_token& stop) {
        std::unique_lock lock(mutex);
        never.wait(lock, stop, [] { return false; });
        ++stopped;
      });
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  EXPECT_EQ(stopped, 600);
}

TEST(Threads, DestroyTheirOwnObjectsBeforeFreeingThem) {
  static std::array<size_t, 4> seen;
  struct Witness {
    std::array<size_t, 4> values{1, 2, 3, 4};
    ~Witness() { seen = values; }
  };
  std::thread([] { thread_local const Witness witness; }).join();
  EXPECT_THAT(seen, testing::ElementsAre(1, 2, 3, 4));
}

}  // namespace
}  // namespace sprout::os
