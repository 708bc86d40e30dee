#include <random>

#include "tests/sdk/installed_posix.hpp"

// libsprout as a game links it, against the real publisher, server and sproutd.
namespace sprout {
namespace {

using namespace std::chrono_literals;
using test::fails_with;
using test::Sdk;

TEST_F(Sdk, StatsListsAndReadsWhatIsHereWithNoDownloader) {
  install();
  server_.reset();
  EXPECT_EQ(game_->stat("level/map").value().size, 3'000'000U);
  EXPECT_FALSE(game_->stat("level/none"));
  EXPECT_THAT(game_->list("level"), testing::ElementsAre(testing::Key("map"), testing::Key("script")));
  EXPECT_THAT([&] { game_->open("level"); }, fails_with(SPROUT_INVALID));
  const sdk::File menu = game_->open("menu");
  EXPECT_EQ(menu.read_all(sdk::kNoWait), files_["menu"]);
  char byte = 0;
  EXPECT_EQ(menu.read(UINT64_MAX, &byte, 1), 0U);
  EXPECT_EQ(menu.view(990, SIZE_MAX).bytes(), files_["menu"].substr(990));
  EXPECT_EQ(menu.view(0, 10).bytes().data(), menu.view(0, 20).bytes().data()) << "no copy";
  EXPECT_FALSE(os::info(folder_ / "game/.sprout/socket"));
  EXPECT_EQ(sprout_read(nullptr, 0, &byte, 1, nullptr, nullptr, nullptr), SPROUT_INVALID);
}

TEST_F(Sdk, AMissFailsAtOnceTimesOutIsCancelledOrSeesTheOutage) {
  install("100KB/s");
  const sdk::File map = game_->open("level/map");
  EXPECT_THAT([&] { map.read_all(sdk::kNoWait); }, fails_with(SPROUT_ABSENT));
  EXPECT_THAT([&] { map.read_all(sdk::within(100ms)); }, fails_with(SPROUT_TIMEOUT));
  const sdk::Cancel cancel;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(100ms);
    cancel.trigger();
  });
  EXPECT_THAT([&] { map.read_all(sdk::within(1h, &cancel)); }, fails_with(SPROUT_CANCELLED));
  server_.reset();
  EXPECT_THAT([&] { map.read_all(); }, fails_with(SPROUT_NETWORK));
}

TEST_F(Sdk, AStandInComesFirstAndAnEventAnnouncesTheRealFile) {
  install();
  const sdk::File first = game_->open_best("art/hero", 7).value();
  EXPECT_TRUE(first.is_stand_in());
  const sprout_event event = game_->next_event(60s).value();
  EXPECT_EQ(event.cookie, 7U);
  EXPECT_EQ(event.error.status, SPROUT_OK);
  EXPECT_EQ(first.read_all(sdk::kNoWait), "blurry") << "an open file keeps its level";
  EXPECT_EQ(game_->open_best("art/hero", 8, sdk::kNoWait).value().read_all(sdk::kNoWait), files_["art/hero"]);
  EXPECT_FALSE(game_->next_event());

  EXPECT_FALSE(game_->open_best("level/script", 9, sdk::kNoWait));
  EXPECT_EQ(game_->next_event(60s).value().cookie, 9U);
  EXPECT_EQ(game_->open("level/script").read_all(sdk::kNoWait), files_["level/script"]);
}

TEST_F(Sdk, AfterAMissOneEventAnnouncesTheStandInHoweverOftenTheGameAsked) {
  folder_.write("build/lod/map", test::noise(30'000, 9));
  install("30KB/s", "[[rule]]\nmatch = 'level/map'\nstand_in = { file = 'lod/map' }");
  ASSERT_FALSE(game_->open_best("level/map", 1, sdk::kNoWait));
  for (int frame = 0; frame < 100; ++frame) game_->open_best("level/map", 1, sdk::kNoWait);
  const sprout_event event = game_->next_event(60s).value();
  EXPECT_EQ(event.cookie, 1U);
  EXPECT_EQ(event.error.status, SPROUT_OK);
  EXPECT_TRUE(game_->open_best("level/map", 1, sdk::kNoWait).value().is_stand_in());
  EXPECT_FALSE(game_->next_event(100ms));
}

TEST_F(Sdk, EachCookieGetsOneEventAndAFailedAskCanBeRepeated) {
  install();
  server_.reset();
  for (uint64_t frame = 0; frame < 100; ++frame) game_->open_best("level/map", 1 + frame % 2, sdk::kNoWait);
  const std::vector events = {game_->next_event(60s).value(), game_->next_event(60s).value()};
  EXPECT_THAT((std::vector{events[0].cookie, events[1].cookie}), testing::UnorderedElementsAre(1U, 2U));
  EXPECT_EQ(events[0].error.status, SPROUT_NETWORK);
  EXPECT_FALSE(game_->next_event(100ms));
  game_->open_best("level/map", 1, sdk::kNoWait);
  EXPECT_EQ(game_->next_event(60s).value().cookie, 1U);
}

TEST_F(Sdk, PrefetchesByTagFolderAndRange) {
  install();
  game_->open("level/map").prefetch(1'000'000, 10, SPROUT_HIGH, 1);
  ASSERT_EQ(game_->next_event(60s).value().error.status, SPROUT_OK);
  EXPECT_THAT(game_->residency("level/map").present, testing::AllOf(testing::Gt(0U), testing::Lt(200'000U)));
  game_->prefetch_tag("level", SPROUT_LOW, 2);
  ASSERT_EQ(game_->next_event(60s).value().error.status, SPROUT_OK);
  EXPECT_EQ(game_->residency("level/map").present, 3'000'000U);
  EXPECT_EQ(game_->residency("art/hero").present, 0U);
  game_->prefetch_tag("levle", SPROUT_LOW, 3);
  EXPECT_EQ(game_->next_event(60s).value().error.status, SPROUT_NOT_FOUND);
  game_->prefetch("", SPROUT_LOW, 4);
  ASSERT_EQ(game_->next_event(60s).value().error.status, SPROUT_OK);
  while (game_->progress().install_size == 0) std::this_thread::sleep_for(5ms);
  EXPECT_EQ(game_->progress().install_present, game_->progress().install_size);
}

TEST_F(Sdk, AGameStillReadsAfterTheDownloaderIsStopped) {
  install();
  EXPECT_EQ(game_->open("news").read_all(), files_["news"]);
  run("sprout", {"stop", folder_ / "game"});
  EXPECT_TRUE(game_->open("art/hero").read_all() == files_["art/hero"]);
}

TEST_F(Sdk, ManyThreadsReadRandomRanges) {
  install("20MB/s");
  const sdk::File map = game_->open("level/map");
  const Bytes& expected = files_["level/map"];
  std::vector<std::jthread> threads;
  for (uint32_t seed = 0; seed < 8; ++seed) {
    threads.emplace_back([&, seed] {
      std::mt19937 random(seed);
      for (int i = 0; i < 200; ++i) {
        const size_t offset = random() % expected.size();
        const size_t size = random() % 100'000;
        ASSERT_TRUE(map.view(offset, size).bytes() == ByteView(expected).substr(offset, size)) << offset;
      }
    });
  }
}

TEST_F(Sdk, ARunningGameKeepsItsReleaseAndLearnsOfTheNext) {
  install();
  run("sprout", {"update", folder_ / "game", "--all"});
  const std::map<std::string, Bytes> first = files_;
  EXPECT_EQ(game_->release().update, SPROUT_UP_TO_DATE);
  for (const int version : {2, 3, 4}) {
    files_["level/map"] = test::noise(100'000, 10 + version);
    publish(std::to_string(version),
            version == 4 ? std::vector<std::string>{"--required"} : std::vector<std::string>{});
    run("sprout", {"update", folder_ / "game", "--all"});
    EXPECT_EQ(game_->release().update, version == 4 ? SPROUT_UPDATE_REQUIRED : SPROUT_UPDATE_AVAILABLE);
  }
  run("sprout", {"clean", folder_ / "game"});
  EXPECT_STREQ(game_->release().version, "1");
  EXPECT_STREQ(game_->release().update_version, "4");
  EXPECT_TRUE(game_->open("level/map").read_all(sdk::kNoWait) == first.at("level/map"));
}

TEST_F(Sdk, ALadderIsClimbedFromItsCoarsestLevel) {
  folder_.write("build/lod/half", test::noise(10'000, 9));
  install("1GB/s", "[[rule]]\nmatch = 'level/map'\nstand_in = { file = ['lod/half', 'lod/hero'] }");
  EXPECT_EQ(game_->open_best("level/map", 1).value().read_all(sdk::kNoWait), "blurry");
  EXPECT_EQ(game_->next_event(60s).value().cookie, 1U);
  const sdk::File finer = game_->open_best("level/map", 2, sdk::kNoWait).value();
  EXPECT_LE(finer.info().level, 1U);
  EXPECT_EQ(finer.is_stand_in(), game_->next_event(finer.is_stand_in() ? 60s : 0s).has_value());
  EXPECT_EQ(game_->open_best("level/map", 3, sdk::kNoWait).value().info().level, 0U);
}

TEST_F(Sdk, AskingForAFileOrATagFetchesWhatItNeedsRoundACycle) {
  for (const char* name : {"a", "b", "c", "d", "e"}) files_[name] = test::noise(20'000, static_cast<uint64_t>(name[0]));
  folder_.write("build/ties.csv", "path,needs\na,b\nb,c\nc,a\nlevel/script,d\nmenu,art/hero\n");
  install("1GB/s", "[[rule]]\ntable = 'ties.csv'");
  const auto is_here = [&](const char* path) { return game_->open_best(path, 0, sdk::kNoWait).has_value(); };
  EXPECT_EQ(game_->open("art/hero").read_all(sdk::kNoWait), files_["art/hero"]) << "the boot set needs it";
  game_->prefetch("b", SPROUT_NORMAL, 1);
  EXPECT_EQ(game_->next_event(60s).value().error.status, SPROUT_OK);
  EXPECT_TRUE(is_here("a") && is_here("b") && is_here("c"));
  EXPECT_THAT([&] { game_->open("d").read_all(sdk::kNoWait); }, fails_with(SPROUT_ABSENT));
  game_->prefetch_tag("level", SPROUT_NORMAL, 2);
  EXPECT_EQ(game_->next_event(60s).value().cookie, 2U);
  EXPECT_TRUE(is_here("d"));
  EXPECT_FALSE(is_here("e"));
}

TEST_F(Sdk, TiesAreFollowedThroughPagesThatAreNotHereYet) {
  for (int i = 0; i < 600; ++i)
    files_[fmt::format("many/{:03}{}", i, std::string(100, 'x'))] = test::noise(10, static_cast<uint64_t>(i));
  install("1GB/s", "[[rule]]\nmatch = 'news'\nneeds = 'many'");
  game_->prefetch("news", SPROUT_NORMAL, 1);
  EXPECT_EQ(game_->next_event(60s).value().error.status, SPROUT_OK);
  server_.reset();
  for (const auto& [path, bytes] : files_) {
    if (!path.starts_with("many/")) continue;
    EXPECT_EQ(game_->open(path).read_all(sdk::kNoWait), bytes);
  }
}

TEST_F(Sdk, AGroupSwitchesLevelAsOne) {
  files_["art/atlas"] = test::noise(400'000, 5);
  folder_.write("build/lod/atlas", "small atlas");
  install("1GB/s", "[[rule]]\nmatch = 'art/*'\ngroup = 'hero'");
  const auto best = [&](const char* path, uint64_t cookie = 0) {
    return game_->open_best(path, cookie).value().read_all(sdk::kNoWait);
  };
  game_->open("art/hero").read_all();
  EXPECT_EQ(best("art/hero", 1), "blurry") << "its atlas is not here";
  EXPECT_EQ(game_->next_event(60s).value().cookie, 1U);
  EXPECT_TRUE(game_->open("art/atlas").read_all(sdk::kNoWait) == files_["art/atlas"]);
  EXPECT_EQ(best("art/atlas", 2), "small atlas") << "to match the mesh that the game holds";
  EXPECT_EQ(game_->next_event(60s).value().cookie, 2U);
  EXPECT_TRUE(best("art/atlas") == files_["art/atlas"]);
  EXPECT_TRUE(best("art/hero") == files_["art/hero"]);
}

TEST_F(Sdk, AGroupTakesItsPreviousVersionOnlyAsAWhole) {
  files_["new/a"] = files_["new/b"] = files_["old/a"] = files_["old/b"] = "first";
  install("1GB/s", "[[rule]]\nmatch = ['old', 'new']\nstand_in = 'previous'\ngroup = '{dir}'");
  run("sprout", {"update", folder_ / "game", "--all"});
  for (const char* name : {"old/a", "old/b", "new/a", "new/c"}) files_[name] = name;
  publish("2");
  run("sprout", {"update", folder_ / "game"});
  attach();
  game_->open("old/a").read_all();
  EXPECT_EQ(game_->open_best("old/a", 0).value().read_all(), "first");
  EXPECT_EQ(game_->open_best("old/b", 0).value().read_all(), "first");
  EXPECT_EQ(game_->open_best("new/a", 0).value().read_all(), "new/a") << "its group has a new member";
}

TEST_F(Sdk, OnlyANamedFileHasItsPreviousVersionStandIn) {
  install();
  run("sprout", {"update", folder_ / "game", "--all"});
  files_["news"] = "new news";
  files_["level/script"] = "new script";
  publish("2");
  run("sprout", {"update", folder_ / "game"});
  attach();
  const sdk::File news = game_->open_best("news", 0, sdk::kNoWait).value();
  EXPECT_TRUE(news.is_stand_in());
  EXPECT_EQ(news.read_all(), "old news");
  EXPECT_EQ(game_->open("news").read_all(), "new news");
  EXPECT_EQ(game_->open_best("level/script", 0).value().read_all(), "new script");
}

}  // namespace
}  // namespace sprout
