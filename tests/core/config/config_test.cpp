#include "core/config/config.hpp"

#include "core/config/fields.hpp"
#include "core/os/file.hpp"
#include "tests/support/support.hpp"

namespace sprout {
namespace {

using test::fails;
using testing::ElementsAre;
using testing::Key;

Config load(std::string_view text) {
  const test::TempFolder build;
  build.write(kConfigName, text);
  return load_config(build.path());
}

TEST(Config, NeedsNoFile) {
  const test::TempFolder folder;
  folder.write("My Game/data", "");
  const Config config = load_config(folder / "My Game/");
  EXPECT_EQ(config.name, "My Game");
  EXPECT_THAT(config.platforms, ElementsAre("linux"));
  EXPECT_EQ(config.lookup, Lookup::exact);
  EXPECT_TRUE(config.launch.empty());
  EXPECT_THAT([&] { load_config(folder.path(), folder / "gone.toml"); }, fails(Fault::not_found, "gone.toml"));
}

TEST(Config, PrefersTheFileGiven) {
  const test::TempFolder folder;
  folder.write("build/sprout.toml", "name = 'inner'");
  const Config config = load_config(folder / "build", folder.write("art/other.toml", "name = 'outer'"));
  EXPECT_EQ(config.name, "outer");
  EXPECT_EQ(config.folder, os::absolute(folder / "art"));
}

TEST(Config, ReadsEveryKey) {
  const Config config = load(R"(name = "Kart"
boot_budget = "1.5 GB"
platforms = ["Windows", "linux"]
lookup = "exact"
optional_tags = "lang:*"
delta_releases = 0
[[rule]]
match = 'data\a'
except = ["b", "c"]
priority = "on-demand"
tags = ["z", "a", "z"]
stand_in = { kind = "blurred-image", pixels = 64 }
on_disk = true
exclude = false)");
  EXPECT_EQ(config.name, "Kart");
  EXPECT_EQ(config.boot_budget, 1'500'000'000U);
  EXPECT_THAT(config.platforms, ElementsAre("linux", "windows"));
  EXPECT_EQ(config.lookup, Lookup::exact);
  EXPECT_THAT(config.optional_tags, ElementsAre("lang:*"));
  EXPECT_EQ(config.delta_releases, 0);
  const Rule& rule = config.rules.at(0);
  EXPECT_THAT(rule.origin, testing::EndsWith("sprout.toml:7"));
  EXPECT_THAT(rule.match, ElementsAre("data/a"));
  EXPECT_THAT(rule.except, ElementsAre("b", "c"));
  EXPECT_EQ(rule.priority, Priority::on_demand);
  EXPECT_THAT(rule.tags.value(), ElementsAre("a", "z"));
  EXPECT_EQ(rule.stand_in.value().at(0).kind, StandInRule::Kind::blurred_image);
  EXPECT_EQ(rule.stand_in.value().at(0).pixels, 64U);
  EXPECT_EQ(rule.on_disk, true);
  EXPECT_EQ(rule.exclude, false);
}

TEST(Config, ReadsWhatNotepadSaves) {
  EXPECT_EQ(
      load("\xef\xbb\xbfname = \"游戏\"\r\n\r\n[launch]\r\ncommand = '.\\bin\\game'\r\n").launch["linux"].command[0],
      "bin/game");
}

TEST(Config, ALadderMixesMakersAndFiles) {
  const Config config = load(
      "[[rule]]\nmatch = 'a'\nstand_in = [{ file = ['b', 'c'] }, "
      "{ kind = 'simpler-mesh', percent = [20, 5], pixels = 32 }, 'placeholder']");
  using Kind = StandInRule::Kind;
  const Ladder expected = {{.kind = Kind::supplied, .file = "b"},
                           {.kind = Kind::supplied, .file = "c"},
                           {.kind = Kind::simpler_mesh, .pixels = 32, .percent = 20},
                           {.kind = Kind::simpler_mesh, .pixels = 32, .percent = 5},
                           {.kind = Kind::placeholder}};
  EXPECT_TRUE(config.rules.at(0).stand_in == expected);
}

TEST(Config, FillsInAnArtistsPath) {
  const std::string text = "{dir}/{stem}.low.{ext}|{path}";
  EXPECT_EQ(fill_in(text, "a.b/{c}.d.png"), "a.b/{c}.d.low.png|a.b/{c}.d.png");
  EXPECT_EQ(fill_in(text, "c"), "./c.low.|c");
}

TEST(Launch, WithNoPlatformStatedStartsAnywhereButTargetsOne) {
  Config config = load("[launch]\ncommand = ['game', '', 'a\\b']");
  EXPECT_THAT(config.platforms, ElementsAre("linux"));
  EXPECT_EQ(config.launch["linux"], (Launch{{"game", "", "a\\b"}, false}));
  EXPECT_EQ(config.launch["windows"], (Launch{{"game", "", "a\\b"}, false}));
  config = load("[launch]\ncommand = 'Game.EXE'");
  EXPECT_THAT(config.platforms, ElementsAre("windows"));
  EXPECT_EQ(config.lookup, Lookup::windows);
}

TEST(Launch, APlatformsTableOverridesTheSharedOne) {
  Config config = load(R"([launch]
command = ["game"]
env = { A = "1", B = 2 }
[launch.windows]
command = ["game.exe"]
env = { B = "3" })");
  EXPECT_THAT(config.platforms, ElementsAre("linux", "windows"));
  EXPECT_EQ(config.launch["linux"], (Launch{{"game"}, false, {{"A", "1"}, {"B", "2"}}}));
  EXPECT_EQ(config.launch["windows"], (Launch{{"game.exe"}, false, {{"A", "1"}, {"B", "3"}}}));
}

TEST(Launch, AMountIsForLinuxAlone) {
  const std::string launch = "[launch]\ncommand = 'game'\nmount = true";
  EXPECT_THAT(load(launch).launch, ElementsAre(Key("linux")));
  const Launches both = load("platforms = ['linux', 'windows']\n" + launch).launch;
  EXPECT_TRUE(both.at("linux").mount);
  EXPECT_FALSE(both.at("windows").mount);
}

TEST(Launch, AppliesOnlyToStatedPlatforms) {
  EXPECT_THAT(load("platforms = 'windows'\nlaunch.command = 'game'").launch, ElementsAre(Key("windows")));
  EXPECT_THAT(load("launch.command = 'game'\nlaunch.linux.mount = true").launch, ElementsAre(Key("linux")));
}

TEST(Config, ErrorsGiveFileLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"\nname = Kart", "2: "},
      {"\nnmae = 'x'", "2: unknown key 'nmae' at the top level; the valid keys there are: name, boot_budget"},
      {"name = ''", "1: 'name' cannot be empty"},
      {"boot_budget = '30 parsecs'", "1: 'boot_budget': cannot read '30 parsecs'"},
      {"boot_budget = -1", "1: 'boot_budget': cannot read"},
      {"delta_releases = 101", "1: 'delta_releases' must be a whole number from 0 to 100"},
      {"platforms = ['linux',\n'mac']", "2: 'platforms' cannot be \"mac\"; use one of: linux, windows"},
      {"platforms = []", "1: 'platforms' is empty"},
      {"launch = 'game'", "1: 'launch' must be a table"},
      {"[launch]\nmount = true", "1: [launch] has no command"},
      {"[launch]\ncommand = []", "2: 'command' is empty"},
      {"[launch]\ncommand = '../game'", "2: '../game' is no program in the build"},
      {"[launch]\ncommand = 'a'\nmount = 'yes'", "3: 'mount' must be true or false"},
      {"[launch]\ncommand = 'a'\nenv = { 'A=B' = 'c' }", "3: 'A=B' cannot name"},
      {"[launch]\ncommand = 'a.exe'\nmount = true", "3: 'mount' is for Linux only"},
      {"[launch.windows]\ncommand = 'a'\nmount = true", "3: 'mount' is for Linux only"},
      {"[launch.mac]\ncommand = 'a'", "1: unknown key 'mac' under 'launch'"},
      {"platforms = 'linux'\n[launch.windows]\ncommand = 'a'", "2: [launch.windows] is never used"},
      {"[[rule]]\npriority = 'low'", "1: this rule names no files"},
      {"[[rule]]\nmatch = 'a'\nname = 'b'", "3: unknown key 'name' under 'rule'"},
      {"[[rule]]\nmatch = '../a'", "2: the pattern '../a' leads out"},
      {"[[rule]]\nmatch = \"data\\textures\"", "2: 'match' holds a control character; a backslash"},
      {"[[rule]]\nmatch = 'a'\npriority = 'top'",
       "3: 'priority' cannot be \"top\"; use one of: boot, high, normal, low"},
      {"[[rule]]\nmatch = 'a'\ntags = 'a, b'", "3: the tag 'a, b' holds a comma"},
      {"[[rule]]\nmatch = 'a'\nstand_in = { kind = 'smaller-image', pixels = [8, 64] }",
       "3: list stand-ins from finest"},
      {"[[rule]]\nmatch = 'a'\nstand_in = { kind = 'smaller-image', pixels = [8, 7, 6, 5, 4, 3, 2, 1] }",
       "3: a file can have at most 7"},
      {"[[rule]]\nmatch = 'a'\nstand_in = ['silence', 'previous']", "3: \"none\" and \"previous\" stand alone"},
      {"[[rule]]\nmatch = 'a'\nstand_in = { command = 'shrink {in} {out}' }", "3: a command is a list"},
      {"[[rule]]\nmatch = 'a'\nneeds = '../b'", "3: the pattern '../b' leads out"},
      {"[[rule]]\nmatch = 'a'\ngroup = '{folder}'", "3: cannot fill in"},
      {"[[rule]]\ntable = 'a.csv'\npriority = 'low'", "3: a rule with 'table' takes only 'under'"},
      {"[[rule]]\nmatch = 'a'\nstand_in = {}", "3: 'stand_in' needs one of"},
      {"[[rule]]\nmatch = 'a'\nstand_in = { file = '{name}' }", "3: cannot fill in '{name}'"},
      {"[[rule]]\nmatch = 'a'\nstand_in = { kind = 'none', pixels = 1 }", "3: 'pixels' applies only"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { load(entry.first); }, fails(Fault::invalid, "sprout.toml:" + entry.second)) << entry.first;
  }
  EXPECT_THAT([] { load(R"(name = "data\music")"); }, fails(Fault::invalid, "write / instead"));
  EXPECT_THAT([] { load("\xff\xfen"); }, fails(Fault::invalid, "UTF-8"));
}

TEST(Config, ADamagedFileLoadsOrNamesItsLine) {
  const std::string text =
      "name = 'a'\n[launch]\ncommand = ['b']\n[[rule]]\nmatch = 'c'\nstand_in = { file = '{path}' }\n";
  for (size_t cut = 0; cut < text.size(); ++cut) {
    try {
      EXPECT_FALSE(load(std::string(text).erase(cut, 1)).platforms.empty());
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("sprout.toml:"));
    }
  }
}

}  // namespace
}  // namespace sprout
