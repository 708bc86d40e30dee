#include "server_tools/init/proposal.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/config/rules.hpp"
#include "core/os/process.hpp"
#include "core/path.hpp"
#include "tests/support/support.hpp"

namespace sprout::ops {
namespace {

using Kind = StandInRule::Kind;

std::optional<Kind> kind_for(Rules& rules, std::string_view path) {
  const auto ladder = rules.apply(path).ladder();
  return ladder.empty() ? std::nullopt : std::optional(ladder[0].kind);
}
using testing::ElementsAre;

const Bytes kLarge(10'000, 'x');

Config propose(const test::TempFolder& build) {
  build.write(kConfigName, propose_config(survey_build(build.path())));
  return load_config(build.path());
}

TEST(Init, AnEmptyBuildGetsAConfigThatLoads) {
  const Config config = propose(test::TempFolder());
  EXPECT_TRUE(config.launch.empty());
  EXPECT_TRUE(config.rules.empty());
}

TEST(Init, FindsTheGameAndWhetherItLinksLibsprout) {
  const test::TempFolder build;
  build.write("bin/game", "\177ELF");
  build.write("bin/libbig.so.1", "\177ELF" + kLarge);
  build.write("crash-reporter", "\177ELF" + kLarge);
  build.write("Game.exe", "MZ sprout_attach");
  build.write("Other.exe", "MZ" + kLarge);
  Config config = propose(build);
  EXPECT_EQ(config.launch["linux"], (Launch{{"bin/game"}, true}));
  EXPECT_EQ(config.launch["windows"], (Launch{{"Game.exe"}, false}));
  build.write("lib/libsprout.so", "\177ELF");
  EXPECT_FALSE(propose(build).launch["linux"].mount);
}

TEST(Init, GivesStandInsToPicturesButNotToData) {
  const test::TempFolder build;
  const std::array pictures = {"art/fruit.png", "art/sky.JPG"};
  const std::array exact = {"maps/IslandHeightMap.png", "art/hit_mask.png", "Fonts/a.png", "gui/b.png", "ui_ok.png"};
  for (const char* path : pictures) build.write(path, kLarge);
  for (const char* path : exact) build.write(path, kLarge);
  const Config config = propose(build);
  Rules rules(config);
  for (const char* path : pictures) EXPECT_EQ(kind_for(rules, path), Kind::blurred_image) << path;
  for (const char* path : exact) EXPECT_EQ(kind_for(rules, path), std::nullopt) << path;
  EXPECT_THAT(rules.unmatched(), testing::IsEmpty());
  build.write("art/tree.glb", "");
  EXPECT_EQ(propose(build).rules.at(0).stand_in.value().at(0).kind, Kind::smaller_image);
}

TEST(Init, TakesTheImagesBesideAHeightMapForALevelsData) {
  const test::TempFolder build;
  const std::array pictures = {"art/elevator.png", "art/rock.png"};
  const std::array exact = {"hill/elev.png", "hill/trees.png", "bay/HeightMap.raw", "bay/soil.png",
                            "art/rock_height.png"};
  for (const char* path : pictures) build.write(path, kLarge);
  for (const char* path : exact) build.write(path, kLarge);
  const Config config = propose(build);
  Rules rules(config);
  for (const char* path : pictures) EXPECT_EQ(kind_for(rules, path), Kind::blurred_image) << path;
  for (const char* path : exact) EXPECT_EQ(kind_for(rules, path), std::nullopt) << path;
}

TEST(Init, GivesStandInsToTexturesAndMusicButNotToModelsOrEffects) {
  const test::TempFolder build;
  for (const char* path :
       {"rock.dds", "sky.ktx2", "height.dds", "music/a.ogg", "music/b.mp3", "jump.wav", "cave.glb"}) {
    build.write(path, kLarge);
  }
  const Config config = propose(build);
  Rules rules(config);
  for (const char* path : {"rock.dds", "sky.ktx2"}) EXPECT_EQ(kind_for(rules, path), Kind::smaller_image) << path;
  EXPECT_EQ(kind_for(rules, "music/a.ogg"), Kind::low_rate_audio);
  for (const char* path : {"height.dds", "music/b.mp3", "jump.wav", "cave.glb"}) {
    EXPECT_EQ(kind_for(rules, path), std::nullopt) << path;
  }
}

TEST(Init, PutsLanguagesMusicAndVideoLast) {
  const test::TempFolder build;
  const std::array late = {"po/de.po", "locale/pt_BR/text.mo", "Music/a/b.ogg", "intro.webm"};
  const std::array usual = {"po/en.po", "locale/index.txt", "sounds/jump.ogg"};
  for (const char* path : late) build.write(path, "");
  for (const char* path : usual) build.write(path, "");
  const Config config = propose(build);
  Rules rules(config);
  for (const char* path : late) EXPECT_EQ(rules.apply(path).priority, Priority::low) << path;
  for (const char* path : usual) EXPECT_EQ(rules.apply(path).priority, Priority::normal) << path;
  EXPECT_THAT(rules.apply("locale/pt_BR/text.mo").tags, ElementsAre("lang:pt_BR"));
}

RC_GTEST_PROP(Init, OddNamesStayText, ()) {
  std::vector<std::string> parts = {"'", "#", "]", " ", "{", "游", "e\u0301", "\x7f", "=", ","};
  if (os::platform() == "linux") parts.insert(parts.end(), {"\"", "\\", "\n", "*", "?"});
  std::string name = "a";
  for (int i = 0; i < 5; ++i) name += *rc::gen::elementOf(parts);
  const test::TempFolder folder;
  const std::string build = name + "z";
  const std::string path = name + " ui/b.png";
  folder.write(join(build, path), kLarge);
  folder.write(join(build, "c.png"), kLarge);
  folder.write(join(build, name + ".exe"), "MZ");
  const Config config = load_config(folder / build, folder.write("out", propose_config(survey_build(folder / build))));
  Rules rules(config);
  RC_ASSERT(!kind_for(rules, path));
  RC_ASSERT(kind_for(rules, "c.png") == Kind::blurred_image);
  RC_ASSERT(rules.unmatched().empty());
}

}  // namespace
}  // namespace sprout::ops
