#include <filesystem>

#include "core/files.hpp"
#include "core/format/trace.hpp"
#include "tests/support/support.hpp"
#include "vfs/recorder.hpp"

namespace sprout::vfs {
namespace {

using test::fails;
using testing::ElementsAre;
using testing::Field;

class Build : public testing::Test {
 protected:
  Build() {
    folder_.write("build/data/Tex.png", "0123456789");
    folder_.write("build/.sprout/state", "ours");
    folder_.write("outside", "secret");
  }

  std::unique_ptr<Content> open(Lookup lookup = Lookup::exact) const { return open_build(folder_ / "build", lookup); }

  test::TempFolder folder_;
};

TEST_F(Build, ReadsListsAndHidesSproutsOwnFolder) {
  const auto content = open();
  const auto file = content->open("./data//Tex.png", {});
  EXPECT_EQ(file->path(), "data/Tex.png");
  EXPECT_EQ(file->best_level(), 0);
  EXPECT_EQ(file->view(0, {4, 100}, Wait::never()).bytes, "456789");
  EXPECT_EQ(file->view(0, {40, 100}, {}).bytes, "");
  EXPECT_THAT(content->list("", {}), ElementsAre(Field(&Listed::name, "data")));
  EXPECT_FALSE(content->stat("data/../.sprout/state", {}));
  EXPECT_THAT([&] { content->open("data/none", {}); }, fails(Fault::not_found, "data/none"));
}

TEST_F(Build, NoPathLeavesIt) {
  for (const Lookup lookup : {Lookup::exact, Lookup::windows}) {
    for (const char* path : {"../outside", "data/../../outside", "..\\outside", "../build/data"}) {
      EXPECT_FALSE(open(lookup)->stat(path, {})) << path;
      EXPECT_FALSE(open(lookup)->lookup(path, {})) << path;
    }
  }
}

TEST_F(Build, FindsWindowsSpellings) {
  EXPECT_EQ(open(Lookup::windows)->open("DATA\\tex.PNG", {})->view(0, kWholeFile, {}).bytes, "0123456789");
  EXPECT_TRUE(open(Lookup::windows)->lookup("Data/TEX.png", {}));
}

TEST_F(Build, ListsAFolderForOtherSpellingsOnlyWhenItHasChanged) {
  const std::filesystem::path data(folder_ / "build/data");
  const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
  std::error_code unsupported;
  std::filesystem::last_write_time(data, long_ago, unsupported);
  if (unsupported) GTEST_SKIP();
  const auto content = open(Lookup::windows);
  EXPECT_FALSE(content->stat("data/CAFE\u0301", {}));
  folder_.write("build/data/caf\u00e9", "");
  std::filesystem::last_write_time(data, long_ago);
  EXPECT_FALSE(content->stat("data/CAFE\u0301", {})) << "it was listed again";
  folder_.write("build/data/other", "");
  EXPECT_TRUE(content->stat("data/CAFE\u0301", {}));
}

TEST_F(Build, FollowsItsOwnLinks) {
  if (!os::make_link(folder_ / "build/art", "data") || !os::info(folder_ / "build/art")) GTEST_SKIP();
  os::make_link(folder_ / "build/font", "../outside");
  os::make_link(folder_ / "build/loop", "loop");
  const auto content = open();
  EXPECT_EQ(content->open("art/Tex.png", {})->path(), "data/Tex.png");
  EXPECT_EQ(content->lookup("art", {})->link_target, "data");
  EXPECT_EQ(content->lookup("font", {})->kind, os::FileKind::file);
  EXPECT_FALSE(content->stat("loop", {}));
}

TEST_F(Build, RecordsEachUseOnceAndAtOnce) {
  const std::string trace = folder_.write("trace", encode_trace_header(unix_time() * 1000));
  const auto first = record(open(), trace);
  const auto second = record(open(), trace);
  for (int i = 0; i < 2; ++i) {
    first->stat("none", {});
    second->list("data", {});
    first->open("data/Tex.png", {})->view(0, {4, 100}, {});
  }
  std::vector<TraceEvent> events = decode_trace(read_file(trace), trace);
  for (TraceEvent& event : events) event.time = 0;
  EXPECT_THAT(events, ElementsAre(TraceEvent{0, Use::lookup, "none"}, TraceEvent{0, Use::list, "data"},
                                  TraceEvent{0, Use::lookup, "data/Tex.png"},
                                  TraceEvent{0, Use::read, "data/Tex.png", {4, 10}, 10}));
}

}  // namespace
}  // namespace sprout::vfs
