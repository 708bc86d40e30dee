#include <algorithm>

#include "core/files.hpp"
#include "core/os/system_windows.hpp"
#include "tests/core/os_child/child.hpp"
#include "tests/support/support.hpp"

namespace sprout::os {
namespace {

using test::child;
using test::fails;
using testing::HasSubstr;
using testing::IsEmpty;

struct Windows : testing::Test {
  test::TempFolder temp;
};

// As a virus scanner or a game holds a file.
Handle hold_alone(const std::string& path) {
  return own(::CreateFileW(native_path(path).c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr));
}

std::jthread hold_briefly(const std::string& path) {
  return std::jthread([held = hold_alone(path)]() mutable {
    ::Sleep(50);
    held.reset();
  });
}

TEST(WindowsPaths, SplitAtEitherSeparatorAndStopAtTheRoot) {
  EXPECT_EQ(parent_of(R"(C:\Games\Moss)"), R"(C:\Games)");
  EXPECT_EQ(name_of(R"(C:/Games\Moss)"), "Moss");
  EXPECT_EQ(parent_of("C:/Games"), "C:/");
  EXPECT_EQ(parent_of("C:/"), "");
  EXPECT_EQ(parent_of(R"(\\nas\games\Moss)"), R"(\\nas\games\)");
  EXPECT_EQ(parent_of("//nas/games/"), "");
  EXPECT_EQ(parent_of("//nas/games"), "");
  EXPECT_EQ(parent_of(R"(\\?\C:\Games)"), R"(\\?\C:\)");
}

TEST(WindowsPaths, TakeTheLongFormAndBack) {
  EXPECT_EQ(native_path("C:/a/../b"), LR"(\\?\C:\b)");
  EXPECT_EQ(native_path(R"(\\?\C:\b/c)"), LR"(\\?\C:\b\c)");
  EXPECT_EQ(native_path("//nas/games/b"), LR"(\\?\UNC\nas\games\b)");
  EXPECT_EQ(portable_path(LR"(\\?\UNC\nas\games\b)"), "//nas/games/b");
  EXPECT_EQ(absolute(R"(C:\)"), "C:/");
}

TEST_F(Windows, MakesFoldersTypedWithBackslashes) {
  std::string typed = temp / "a/b/c/";
  std::ranges::replace(typed, '/', '\\');
  make_folders(typed);
  replace_file(typed + "file", "1");
  EXPECT_EQ(read_file(temp / "A/B/C/FILE"), "1");
  EXPECT_EQ(absolute(typed), temp / "a/b/c");
}

TEST_F(Windows, NeverOpensADeviceOrAHiddenStream) {
  for (const char* name : {"nul", "a:b", "a?"}) {
    EXPECT_THAT([&] { File(temp / name, Open::create); }, fails(Fault::invalid, name));
    EXPECT_FALSE(info(temp / name));
  }
  EXPECT_THAT(list(temp.path()), IsEmpty());
}

TEST_F(Windows, MakesNoLinks) {
  EXPECT_FALSE(make_link(temp / "link", "target"));
  EXPECT_THAT(list(temp.path()), IsEmpty());
}

TEST_F(Windows, OutlastsAShortSharingViolation) {
  const std::string path = temp.write("a", "old");
  const std::vector<std::function<void()>> steps{
      [&] { EXPECT_EQ(read_file(path), "old"); },
      [&] { rename(path, temp / "b"), rename(temp / "b", path); },
      [&] { replace_file(path, "new"); },
      [&] { remove(path); },
  };
  for (const auto& step : steps) {
    const std::jthread scanner = hold_briefly(path);
    step();
  }
  EXPECT_THAT(list(temp.path()), IsEmpty());
}

TEST_F(Windows, AFileInUseIsBusyAndUnharmed) {
  const std::string path = temp.write("a", "old");
  {
    const Handle held = hold_alone(path);
    EXPECT_THAT([&] { replace_file(path, "new"); }, fails(Fault::busy, "another program is using it"));
  }
  EXPECT_EQ(read_file(path), "old");
}

TEST_F(Windows, ARunningProgramIsBusyButCanMoveAside) {
  const std::string path = temp.write("game.exe", read_file(test::child_path()));
  const Process game({.arguments = {path, "hold", temp / "lock"}});
  ASSERT_TRUE(test::appears(temp / "lock.held"));
  EXPECT_THAT([&] { remove(path); }, fails(Fault::busy));
  rename(path, temp / "old.exe");
  EXPECT_TRUE(create_file(path, "next"));
}

TEST_F(Windows, NamesCrashes) {
  EXPECT_THAT(Process(child({"exit", "0xC0000005"})).wait().crash, HasSubstr("access violation"));
  EXPECT_THAT(Process(child({"exit", "0xC0000135"})).wait().crash, HasSubstr("DLL"));
  EXPECT_EQ(Process(child({"exit", "0xFFFFFFFF"})).wait().crash, "");
}

TEST_F(Windows, RefusesArgumentsThatABatchFileWouldRun) {
  const std::string script = temp.write("start.BAT", "@exit 4");
  EXPECT_THAT([&] { Process({.arguments = {script, "a&b"}}); }, fails(Fault::invalid, "batch file"));
  EXPECT_EQ(Process({.arguments = {script, "plain"}}).wait().code, 4);
}

TEST_F(Windows, AChildInheritsNoStrayHandle) {
  const std::string path = temp.write("a", "");
  Handle held = hold_alone(path);
  ASSERT_TRUE(::SetHandleInformation(held.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
  const Process process(child({"hold", temp / "lock"}));
  held.reset();
  EXPECT_TRUE(hold_alone(path));
}

TEST_F(Windows, KnowsItsOwnUser) {
  EXPECT_TRUE(is_same_user(::GetCurrentProcess()));
  EXPECT_FALSE(is_same_user(nullptr));
  BOOL present = FALSE;
  BOOL defaulted = FALSE;
  ACL* rules = nullptr;
  ASSERT_TRUE(::GetSecurityDescriptorDacl(owner_only()->lpSecurityDescriptor, &present, &rules, &defaulted));
  ASSERT_TRUE(present && rules != nullptr);
  EXPECT_EQ(rules->AceCount, 1);
}

}  // namespace
}  // namespace sprout::os
