#include <numeric>

#include "core/glob.hpp"
#include "core/parallel.hpp"
#include "core/path.hpp"
#include "core/units.hpp"
#include "tests/support/support.hpp"

namespace sprout {
namespace {

TEST(Glob, Matches) {
  for (const char* pattern : {"**", "a/**", "**/*.png", "a/**/b/**/é?.png", "*/*/é[.png", "a/b/*[*"}) {
    EXPECT_TRUE(glob_matches(pattern, "a/b/é[.png")) << pattern;
  }
  for (const char* pattern : {"", "*", "a/*", "*.png", "a/b/?.png", "b/**", "a/b/é[.png/x"}) {
    EXPECT_FALSE(glob_matches(pattern, "a/b/é[.png")) << pattern;
  }
  EXPECT_FALSE(glob_matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(4000, 'a'))) << "and takes no time";
}

TEST(Units, ReadWhatPeopleTypeAndRefuseTheRest) {
  EXPECT_EQ(parse_size("1.5 gb"), 1'500'000'000U);
  EXPECT_EQ(parse_size("2MiB"), 2'097'152U);
  EXPECT_EQ(parse_rate("10Mbit/s"), 1'250'000U);
  EXPECT_EQ(parse_duration("0.5s").count(), 500);
  for (const char* text : {"", "MB", "-1MB", "1,5MB", "30M", "nan", "inf", "99999999999TB"}) {
    EXPECT_THAT([&] { parse_size(text); }, test::fails(Fault::invalid, "30MB")) << text;
  }
}

TEST(Path, NamesThatWindowsCannotHold) {
  for (const char* name : {"con", "NUL.txt", "com1 .x", "a:b", "a.", "a ", "a\tb"})
    EXPECT_TRUE(windows_objection(name)) << name;
  for (const char* name : {"console", "com0", ".a", "关卡 #1%"}) EXPECT_FALSE(windows_objection(name)) << name;
}

TEST(Pipeline, KeepsOrderAndPassesOnAFailure) {
  std::vector<size_t> seen;
  pipeline(
      5000, [](size_t i) { return i; }, [&](size_t, size_t made) { seen.push_back(made); });
  std::vector<size_t> expected(5000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(seen, expected);
  const auto failing = [](size_t i) { return i == 700 ? throw Error(Fault::io, "at 700") : i; };
  EXPECT_THAT([&] { pipeline(5000, failing, [](size_t, size_t) {}); }, test::fails(Fault::io, "at 700"));
}

}  // namespace
}  // namespace sprout
