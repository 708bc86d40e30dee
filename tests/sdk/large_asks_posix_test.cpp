#include "tests/sdk/installed_posix.hpp"

// What a game asks for in bulk, before the list of files is here, or under a quota.
namespace sprout {
namespace {

using namespace std::chrono_literals;

class LargeAsks : public test::Sdk {
 protected:
  static std::string many(int number) { return fmt::format("many/{:04}{}", number, std::string(100, 'x')); }

  // Their entries fill dozens of pages.
  void add_many() {
    for (int i = 0; i < 3000; ++i) files_[many(i)] = test::noise(10, static_cast<uint64_t>(i));
  }

  void install_extras(const std::string& rate) {
    for (uint64_t i = 0; i < 3; ++i) files_[fmt::format("extra/{}", i)] = test::noise(1'000'000, 10 + i);
    install(rate, "[[rule]]\nmatch = 'extra'\npriority = 'on-demand'");
  }

  void apply_quota() { run("sprout", {"config", folder_ / "game", "quota", "1KB"}); }
  uint64_t present(const char* path) const { return game_->residency(path).present; }
};

TEST_F(LargeAsks, AQuotaSparesAPrefetchThatIsUnderWay) {
  install_extras("100KB/s");
  game_->prefetch("extra", SPROUT_NORMAL, 1);
  uint64_t arrived = 0;
  while ((arrived = present("extra/0")) < 100'000) std::this_thread::sleep_for(5ms);
  game_->open("extra/2").view(0, 1);  // now the file that was used last
  apply_quota();
  EXPECT_GE(present("extra/0"), arrived);
}

TEST_F(LargeAsks, AQuotaDoesNotSplitTheFolderThatWasPrefetchedLast) {
  install_extras("1GB/s");
  game_->prefetch("extra", SPROUT_NORMAL, 1);
  ASSERT_EQ(game_->next_event(60s).value().error.status, SPROUT_OK);
  apply_quota();
  for (const char* path : {"extra/0", "extra/1", "extra/2"}) EXPECT_EQ(present(path), 1'000'000U) << path;
}

TEST_F(LargeAsks, AQuotaSparesAFileFromOpenBestUntilItIsClosed) {
  install_extras("1GB/s");
  std::optional<sdk::File> music = game_->open_best("extra/0", 0);
  for (const char* path : {"extra/1", "extra/2"}) game_->open(path).read_all();
  apply_quota();
  EXPECT_EQ(present("extra/1"), 0U);
  EXPECT_TRUE(music.value().read_all(sdk::kNoWait) == files_["extra/0"]);
  music.reset();
  apply_quota();
  EXPECT_EQ(present("extra/0"), 0U);
}

TEST_F(LargeAsks, AFileWhoseEntryIsNotHereYetStillGetsItsStandInFirstAndOneEvent) {
  add_many();
  files_["many/1500"] = test::noise(3'000'000, 9);
  folder_.write("build/lod/1500", test::noise(30'000, 8));
  install("200KB/s", "[[rule]]\nmatch = 'many/1500'\nstand_in = { file = 'lod/1500' }");
  ASSERT_THAT([&] { game_->stat("many/1500", sdk::kNoWait); }, test::fails_with(SPROUT_ABSENT));
  for (int frame = 0; frame < 20; ++frame) game_->open_best("many/1500", 1, sdk::kNoWait);
  ASSERT_EQ(game_->next_event(60s).value().error.status, SPROUT_OK);
  EXPECT_TRUE(game_->open_best("many/1500", 0, sdk::kNoWait).value().is_stand_in());
  EXPECT_FALSE(game_->next_event(100ms));
}

TEST_F(LargeAsks, AFoldersPagesComeTogetherForAPrefetch) {
  add_many();
  install();
  const ptrdiff_t before = requests();
  game_->prefetch("many", SPROUT_NORMAL, 1);
  ASSERT_EQ(game_->next_event(60s).value().error.status, SPROUT_OK);
  EXPECT_LT(requests() - before, 15);
  EXPECT_EQ(game_->open(many(2999)).read_all(sdk::kNoWait), files_[many(2999)]);
}

TEST_F(LargeAsks, AListOfManyMissingPagesIsWhole) {
  add_many();
  install();
  ASSERT_THAT([&] { game_->list("many", sdk::kNoWait); }, test::fails_with(SPROUT_ABSENT));
  EXPECT_EQ(game_->list("many").size(), 3000U);
}

TEST_F(LargeAsks, EachOfManyForecastsGetsItsTurn) {
  add_many();
  install();
  int counting = 1;
  for (const auto end = std::chrono::steady_clock::now() + 60s;
       counting > 0 && std::chrono::steady_clock::now() < end;) {
    counting = 0;
    for (int i = 0; i < 200; ++i) {
      const std::string path = many(i);
      counting += game_->forecast({sdk::need_path(path.c_str())}).outlook == SPROUT_COUNTING ? 1 : 0;
    }
    std::this_thread::sleep_for(16ms);
  }
  EXPECT_EQ(counting, 0);
}

}  // namespace
}  // namespace sprout
