#include <atomic>
#include <numeric>
#include <random>

#include "core/glob.hpp"
#include "core/hash.hpp"
#include "core/parallel.hpp"
#include "core/path.hpp"
#include "core/sort_by.hpp"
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

TEST(Units, TimesAreInUtcToTheMinute) {
  EXPECT_EQ(format_time(0), "1970-01-01 00:00 UTC");
  EXPECT_EQ(format_time(1'830'297'599), "2027-12-31 23:59 UTC");
}

TEST(Hex, IsPairsOfDigitsInEitherCaseAndNothingElse) {
  Bytes all(256, '\0');
  for (size_t i = 0; i < all.size(); ++i) all[i] = static_cast<char>(i);
  EXPECT_EQ(from_hex(to_hex(all)), all);
  EXPECT_EQ(from_hex("aBFf"), "\xab\xff");
  for (const char* text : {"a", "abc", "ag", "-1", "+1", " 1", "1 ", "0x"})
    EXPECT_THAT([&] { from_hex(text); }, test::fails(Fault::corrupt)) << text;
}

TEST(Path, NamesThatWindowsCannotHold) {
  for (const char* name : {"con", "NUL.txt", "com1 .x", "a:b", "a.", "a ", "a\tb"})
    EXPECT_TRUE(windows_objection(name)) << name;
  for (const char* name : {"console", "com0", ".a", "关卡 #1%"}) EXPECT_FALSE(windows_objection(name)) << name;
}

TEST(SortBy, AgreesWithAStableSort) {
  for (const size_t count : {0, 1, 7, 5000}) {
    std::mt19937 random(static_cast<uint32_t>(count));
    std::vector<uint64_t> items(count);
    std::ranges::generate(items, random);
    std::vector<uint64_t> expected = items;
    const auto key = [](uint64_t item) { return item % 13; };
    std::ranges::stable_sort(expected, {}, key);
    sort_by(items, key);
    EXPECT_EQ(items, expected);
  }
}

TEST(Digest, IsOrderedAsItsBytesAre) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Bytes first = test::noise(20, seed);
    const Bytes second = first.substr(0, seed % 21) + test::noise(20, seed + 1).substr(seed % 21);
    EXPECT_EQ(Digest<20>::from(first) <=> Digest<20>::from(second), first <=> second);
    EXPECT_EQ(Digest<20>::from(first) == Digest<20>::from(second), first == second);
  }
}

TEST(ParallelInRuns, DoesEachItemOnce) {
  for (const size_t count : {0, 1, 599, 600, 601, 10'007}) {
    std::vector<std::atomic<int>> done(count);
    parallel_in_runs(
        count, [&](size_t i) { ++done.at(i); }, 3);
    EXPECT_TRUE(std::ranges::all_of(done, [](const std::atomic<int>& times) { return times == 1; })) << count;
  }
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
