#include <sys/stat.h>

#include "core/files.hpp"
#include "tests/server_tools/studio.hpp"

namespace sprout::ops {
namespace {

using test::fails;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Pair;

class Scan : public testing::Test, protected test::Studio {
 protected:
  void expect_refusal(const std::string& text) {
    EXPECT_THAT([&] { publish(); }, fails(Fault::invalid, text));
    EXPECT_THAT(repo.list("packs"), testing::IsEmpty());
  }
  std::map<std::string, Bytes> shipped(const std::string& version = "1") { return contents(publish(version).stored); }
};

TEST_F(Scan, RefusesEveryBadNameAtOnce) {
  write("caf\xe9", "x");
  write(".sprout/state", "x");
  ASSERT_EQ(::mkfifo((folder / "build/pipe").c_str(), 0644), 0);
  expect_refusal("caf\xe9: the name is not UTF-8");
  expect_refusal(".sprout: Sprout keeps");
  expect_refusal("pipe: a pipe");
}

TEST_F(Scan, RefusesAFilePastTheLimitWithoutReadingIt) {
  os::File(write("huge", ""), os::Open::edit).resize(kMaxFileSize + 1);
  expect_refusal("huge: passes the limit");
}

TEST_F(Scan, RefusesTheSigningKeyAndItsCopies) {
  const std::string copy = write("docs/notes.txt", "keep this:\n" + read_file(options.key_file));
  expect_refusal("notes.txt holds the signing key");
  options.key_file = copy;
  expect_refusal("the signing key lies in the build");
}

TEST_F(Scan, RefusesTheKeyInTheRepoAndTheRepoInTheBuild) {
  FolderRepo inside(folder / "build/out");
  EXPECT_THAT([&] { publish("1", inside); }, fails(Fault::invalid, "the repo lies in the build"));
  options.key_file = folder.write("repo/key", read_file(options.key_file));
  expect_refusal("lies in the repo");
}

TEST_F(Scan, RefusesNamesOnlyWhereWindowsIsATarget) {
  for (const char* name : {"Tex.png", "tex.png", "e\u0301", "\u00e9", "con.txt", "a:b", "dot."}) write(name, name);
  configure("platforms = ['linux', 'windows']");
  for (const char* text : {"tex.png: differs from Tex.png", "\u00e9: differs", "con.txt:", "a:b:", "dot.:"}) {
    expect_refusal(text);
  }
  configure("platforms = ['linux']\nlookup = 'windows'");
  expect_refusal("tex.png: differs");
  configure("platforms = ['linux']");
  EXPECT_EQ(shipped().size(), 7U);
}

TEST_F(Scan, KeepsLinksThatStayInside) {
  link("a/up", "..");
  link("dangling", "a/nothing");
  link("loop", "loop");
  EXPECT_THAT(shipped(), ElementsAre(Pair("a", "/"), Pair("a/up", "-> .."), Pair("dangling", "-> a/nothing"),
                                     Pair("loop", "-> loop")));
}

TEST_F(Scan, RefusesLinksThatLeave) {
  link("a/up", "..");
  const std::map<std::string, std::string> links = {{"absolute", write("file", "x")},
                                                    {"climbs", "../outside"},
                                                    {"returns", "../build/file"},
                                                    {"indirect", "a/up/.."},
                                                    {"dangles", "nothing/../../outside"}};
  for (const auto& [name, target] : links) link(name, target);
  for (const auto& [name, target] : links) expect_refusal(fmt::format("{}: the link to {} leaves", name, target));
}

TEST_F(Scan, FollowsLinksThatLeaveWhenAsked) {
  options.follow_links = true;
  link("font", folder.write("system/font", "glyphs"));
  folder.write("system/set/a", "A");
  os::make_link(folder / "system/set/inner", "a");
  os::make_link(folder / "system/set/outer", "../font");
  link("set", "../system/set");
  EXPECT_THAT(shipped(), ElementsAre(Pair("font", "glyphs"), Pair("set", "/"), Pair("set/a", "A"),
                                     Pair("set/inner", "-> a"), Pair("set/outer", "glyphs")));
}

TEST_F(Scan, RefusesToFollowALinkToNothingOrInACircle) {
  options.follow_links = true;
  link("gone", "../nothing");
  link("parent", "..");
  expect_refusal("gone: the link's target ../nothing does not exist");
  expect_refusal("parent: the link leads to");
}

TEST_F(Scan, WithholdsConfigsAndExcludedPaths) {
  for (const char* path : {"hero.dat", "low/hero.dat", "src/a.c", "src/LICENSE", "tmp1/x", "sub/sprout.toml"}) {
    write(path, test::noise(path[0] == 'h' ? 5000 : 10, 1));
  }
  link("src/system", "/nowhere");
  configure("");
  options.config_file = write("other.toml", R"(
    [[rule]]
    match = ["src", "tmp*", "low"]
    except = ["src/LICENSE"]
    exclude = true
    [[rule]]
    match = ["hero.dat", "typo/**"]
    stand_in = { file = "low/{path}" })");
  EXPECT_THAT(shipped(),
              ElementsAre(Key("hero.dat"), Key("src"), Key("src/LICENSE"), Key("sub"), Key("sub/sprout.toml")));
  EXPECT_THAT(notices.warnings(), ElementsAre(HasSubstr("typo/**")));
}

TEST_F(Scan, ShipsAFileThatAlsoServesAsAStandIn) {
  write("hero", test::noise(5000, 1));
  write("villain", "small");
  link("low/hero", "../villain");
  configure("[[rule]]\nmatch = 'hero'\nstand_in = { file = 'low/{path}' }");
  EXPECT_THAT(shipped(), ElementsAre(Key("hero"), Key("low"), Key("low/hero"), Key("villain")));
}

TEST_F(Scan, WithholdsWhatRecordingLeftInTheBuild) {
  options.traces = {write("first.trace", encode_trace_header(0))};
  for (const char* path : {"first.trace.player-files/save", "first.trace.mount/x", "old.player-files/a"})
    write(path, "x");
  EXPECT_THAT(shipped(), ElementsAre(Key("old.player-files"), Key("old.player-files/a")));
  EXPECT_THAT(notices.notes(), testing::Contains(HasSubstr("first.trace.player-files is not shipped")));
  EXPECT_THAT(notices.warnings(), testing::Contains(HasSubstr("old.player-files ships")));
}

TEST_F(Scan, DoesNotLookIntoAnExcludedFolder) {
  write("cache/a.tmp", "x");
  os::set_mode(folder / "build/cache", 0);
  // Only a scan of the folder could match the last pattern, so this holds for root too.
  configure("[[rule]]\nmatch = ['cache', 'cache/*.tmp', '**/*.tmp']\nexclude = true");
  EXPECT_THAT(shipped(), testing::IsEmpty());
  EXPECT_THAT(notices.warnings(), ElementsAre(HasSubstr("'**/*.tmp'")));
  os::set_mode(folder / "build/cache", 0755);
}

TEST_F(Scan, RefusesABackslashUnderWindowsStyleLookup) {
  write("a\\b", "x");
  configure("lookup = 'windows'");
  expect_refusal("backslash");
}

TEST_F(Scan, MakesWhatLinuxRunsExecutable) {
  for (const char* path : {"run", "login", "setup", "data"}) os::set_mode(write(path, "#!/bin/sh"), 0640);
  link("game", "run");
  configure("[launch]\ncommand = ['game']\nprerequisites = [{ command = ['setup'] }]\n[login]\ncommand = ['login']");
  const Published published = publish();
  const ReleaseReader reader = open(published);
  for (const char* path : {"run", "login", "setup"}) EXPECT_EQ(reader.manifest().find(path).value().mode, 0750U);
  EXPECT_EQ(reader.manifest().find("data").value().mode, 0640U);
  EXPECT_THAT(notices.notes(), testing::Contains(HasSubstr("run ships as executable")));
}

TEST_F(Scan, StatesTheRealExcessOverATinyBudgetAndOneThatFits) {
  write("menu", test::noise(500'000, 1));
  const std::string rule = "\n[[rule]]\nmatch = 'menu'\npriority = 'boot'";
  write(kConfigName, "boot_budget = '2MB'" + rule);
  publish("1");
  EXPECT_THAT(notices.warnings(), ElementsAre(testing::AllOf(HasSubstr("4.5 MB more"), HasSubstr("\"6.6MB\""))));
  write(kConfigName, "boot_budget = '6.6MB'" + rule);
  publish("2");
  EXPECT_THAT(notices.warnings(), testing::IsEmpty());
}

TEST_F(Scan, ChecksTheLaunchCommand) {
  configure("[launch]\ncommand = ['game']");
  expect_refusal("'game', is not a file that the build ships");
  configure("[launch]\ncommand = ['/usr/bin/love', '{root}']");
  EXPECT_EQ(publish().stored.release.launch.at("linux").command.at(0), "/usr/bin/love");
}

TEST_F(Scan, PutsProgramsOnDiskUnlessTheGameIsMounted) {
  write("bin/run.sh", "#!/bin/sh");
  link("game", "bin/run.sh");
  write("tool", "\177ELF");
  write("plugin", "MZ" + Bytes(58, '\0') + Bytes("\x40\0\0\0PE\0\0", 8));
  for (const char* path : {"libx.so.1.2", "X.DLL", "MZ.sound", "intro.bik"}) write(path, "MZ");
  const auto on_disk = [&](const std::string& version, const std::string& launch) {
    configure(launch + "\n[[rule]]\nmatch = ['*.bik']\non_disk = true");
    std::vector<std::string> paths;
    open(publish(version)).manifest().walk([&](const Entry& entry) {
      if (entry.on_disk) paths.push_back(entry.path());
      return true;
    });
    return paths;
  };
  EXPECT_THAT(on_disk("1", "[launch]\ncommand = ['game']"),
              ElementsAre("X.DLL", "game", "intro.bik", "libx.so.1.2", "plugin", "tool", "bin/run.sh"));
  EXPECT_THAT(on_disk("2", "[launch]\ncommand = ['game']\nmount = true"), ElementsAre("intro.bik"));
  EXPECT_THAT(on_disk("3", ""), ElementsAre("intro.bik"));
}

TEST_F(Scan, KeepsModes) {
  os::set_mode(write("run", ""), 0750);
  EXPECT_EQ(open(publish()).manifest().find("run").value().mode, 0750U);
}

TEST_F(Scan, WritesARepoThatOthersCanReadWhateverTheUmask) {
  write("file", "x");
  const mode_t before = ::umask(077);
  const ReleaseRef ref = publish().stored.ref;
  ::umask(before);
  for (const std::string& object : {layout_object(ref), channel_object("live"), "packs/" + repo.list("packs").at(0)}) {
    EXPECT_EQ(os::info(folder / ("repo/" + object)).value().mode, 0644U) << object;
  }
  for (const char* path : {"repo", "repo/packs", "repo/layouts", "repo/layouts/1", "repo/channels"}) {
    EXPECT_EQ(os::info(folder / path).value().mode, 0755U) << path;
  }
}

}  // namespace
}  // namespace sprout::ops
