#include "core/config/rules.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/glob.hpp"
#include "core/path.hpp"
#include "tests/support/support.hpp"

namespace sprout {
namespace {

using testing::ElementsAre;

bool matches(const std::string& pattern, std::string_view path, Lookup lookup = Lookup::exact) {
  const Config config{.lookup = lookup, .rules = {{.match = {pattern}, .on_disk = true}}};
  return Rules(config).apply(path).on_disk.has_value();
}

TEST(Rules, TakePatternsAsPeopleTypeThem) {
  for (const char* pattern : {"data/music/a.ogg", "./data/music/*.ogg", "/data/**/?.ogg", "data", "data/music/",
                              "data//music", "**/music", "d*/", "data/**.ogg", "**", "."}) {
    EXPECT_TRUE(matches(pattern, "data/music/a.ogg")) << pattern;
  }
  for (const char* pattern : {"*.ogg", "data/*", "dat", "music", "data/music/a", "Data", "data/music/a.ogg/b"}) {
    EXPECT_FALSE(matches(pattern, "data/music/a.ogg")) << pattern;
  }
}

TEST(Rules, IgnoreUnicodeFormAndOnWindowsCase) {
  EXPECT_TRUE(matches("caf\u00e9/*", "cafe\u0301/a"));
  EXPECT_TRUE(matches("cafe\u0301/*", "caf\u00e9/a"));
  EXPECT_FALSE(matches("CAF\u00c9/*.PNG", "caf\u00e9/a.png"));
  EXPECT_TRUE(matches("CAF\u00c9/*.PNG", "cafe\u0301/a.png", Lookup::windows));
}

TEST(Rules, TheLastToSetEachFieldWins) {
  const Ladder smaller{{.kind = StandInRule::Kind::smaller_image}};
  const Config config{.rules = {{.origin = "one", .match = {"a/b"}, .priority = Priority::low, .stand_in = smaller},
                                {.match = {"**"}, .except = {"a/b/kept"}, .priority = Priority::high}}};
  Rules rules(config);
  EXPECT_EQ(rules.apply("a/b/c").priority, Priority::high);
  EXPECT_EQ(rules.apply("a/b/c").stand_in_rule->origin, "one");
  EXPECT_EQ(rules.apply("a/b/kept").priority, Priority::low);
  EXPECT_TRUE(rules.apply("z").ladder().empty());
}

TEST(Rules, ReportEachPatternThatMatchedNothing) {
  const Config config{.rules = {{.origin = "f:3", .match = {"a/*", "a/b.png", "*.png"}, .except = {"a/gui"}}}};
  Rules rules(config);
  rules.apply("a/b.png");
  EXPECT_THAT(
      rules.unmatched(),
      ElementsAre("f:3: the pattern '*.png' matches nothing in the build; to look in every folder write '**/*.png'",
                  "f:3: the pattern 'a/gui' matches nothing in the build"));
}

TEST(Rules, ReportAMatchOfFoldersAlone) {
  const Config config{.rules = {{.origin = "f:3", .match = {"tracks/*", "t*/", "**/*"}, .priority = Priority::low}}};
  Rules rules(config);
  rules.apply("tracks/one", [] { return true; });
  rules.apply("tracks/one/map", [] { return false; });
  EXPECT_THAT(rules.unmatched(),
              ElementsAre(testing::HasSubstr("only folders; for the files in them write 'tracks/*/**'")));
}

TEST(Rules, ExceptionsAndExclusionsTakeInAllBelowAFolder) {
  const Config config{.rules = {{.match = {"data"}, .except = {"data/height*"}, .priority = Priority::low},
                                {.match = {"tmp*"}, .except = {"tmp1/keep*"}, .exclude = true}}};
  Rules rules(config);
  EXPECT_EQ(rules.apply("data/heightmaps/a.png").priority, Priority::normal);
  EXPECT_TRUE(rules.apply("tmp1/a").exclude);
  EXPECT_FALSE(rules.apply("tmp1/keep/a").exclude);
  EXPECT_FALSE(rules.excludes_all_below("tmp1", rules.apply("tmp1")));
  EXPECT_TRUE(rules.excludes_all_below("tmp1/other", rules.apply("tmp1/other")));
  EXPECT_TRUE(rules.excludes_all_below("tmp2", rules.apply("tmp2")));
}

std::string some_path(const std::vector<std::string>& names) {
  std::string path;
  for (int left = *rc::gen::inRange(1, 5); left > 0; --left) path = join(path, *rc::gen::elementOf(names));
  return path;
}

RC_GTEST_PROP(Rules, TheIndexAgreesWithPlainGlobs, ()) {
  const std::string pattern = some_path({"a", "b", "ab", "*", "a*", "*b", "?", "**"});
  const bool names_a_folder = name_of(pattern).find_first_of("*?") == std::string::npos;
  for (int i = 0; i < 50; ++i) {
    const std::string path = some_path({"a", "b", "ab"});
    RC_ASSERT(matches(pattern, path) == glob_matches(names_a_folder ? pattern + "/**" : pattern, path));
  }
}

}  // namespace
}  // namespace sprout
