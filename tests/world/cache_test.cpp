#include <sprout/cache.h>

#include <list>
#include <random>

#include "tests/world/loading.hpp"

namespace sprout {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Cache : public test::OnBuild {
 protected:
  ~Cache() override { sprout_cache_destroy(cache_); }

  void create(uint64_t max_bytes, std::vector<sprout_cache_policy> policies) {
    ASSERT_EQ(sprout_cache_create(loading_.loader, max_bytes, &cache_, &error_), SPROUT_OK);
    for (uint32_t type = 0; type < policies.size(); ++type) {
      policies[type].user = &destroyed_;
      policies[type].destroy = [](void* user, void* object) {
        static_cast<std::vector<std::string>*>(user)->push_back(
            *std::unique_ptr<std::string>(static_cast<std::string*>(object)));
      };
      ASSERT_EQ(sprout_cache_set_policy(cache_, type, &policies[type], &error_), SPROUT_OK) << error_.message;
    }
  }
  void put(uint32_t type, const std::string& key, uint64_t bytes = 1) {
    sprout_cache_put(cache_, type, key.c_str(), new std::string(key), bytes, nullptr);
  }
  std::string get(uint32_t type, const std::string& key) {
    const auto* object = static_cast<std::string*>(sprout_cache_get(cache_, type, key.c_str()));
    return object != nullptr ? *object : "(none)";
  }
  std::vector<std::string> tick(double seconds = 0) {
    sprout_cache_tick(cache_, seconds);
    return std::exchange(destroyed_, {});
  }
  sprout_cache_counters counters() const {
    sprout_cache_counters all;
    sprout_cache_get_counters(cache_, SPROUT_ALL_TYPES, &all);
    return all;
  }

  sprout_cache* cache_ = nullptr;
  std::vector<std::string> destroyed_;
};

TEST_F(Cache, EachTypeKeepsToItsOwnPolicy) {
  create(0, {{.max_bytes = 10}, {.max_count = 1}, {.idle_ms = 1000}, {.max_count = 1, .pinned = 1}});
  for (uint32_t type = 0; type < 4; ++type) {
    put(type, fmt::format("{}a", type), 6);
    put(type, fmt::format("{}b", type), 6);
  }
  get(0, "0a");
  EXPECT_THAT(tick(0.6), ElementsAre("0b", "1a"));
  get(2, "2a");
  EXPECT_THAT(tick(0.6), ElementsAre("2b"));
  EXPECT_EQ(get(0, "0b"), "(none)");
  EXPECT_THAT(counters(), testing::FieldsAre(30, 5, 2, 1, 3, 0));
}

TEST_F(Cache, TheWholeLimitTakesTheOldestOfAnyTypeThatIsNotPinned) {
  create(2, {{}, {}});
  put(0, "pinned");
  sprout_cache_pin(cache_, 0, "pinned");
  put(1, "old");
  put(0, "new");
  EXPECT_THAT(tick(), ElementsAre("old"));
  sprout_cache_unpin(cache_, 0, "pinned");
  put(1, "large", 2);
  EXPECT_THAT(tick(), ElementsAre("new", "pinned"));
}

TEST_F(Cache, AReplacedObjectLivesUntilTheTick) {
  create(0, {{}});
  put(0, "a", 5);
  put(0, "a", 3);
  EXPECT_THAT(destroyed_, IsEmpty());
  EXPECT_THAT(tick(), ElementsAre("a"));
  EXPECT_EQ(counters().bytes, 3U);
}

TEST_F(Cache, AnObjectThatIsPutBackLivesOn) {
  create(0, {{}});
  auto* first = new std::string("first");
  sprout_cache_put(cache_, 0, "a", first, 1, nullptr);
  put(0, "a");
  sprout_cache_put(cache_, 0, "a", first, 1, nullptr);
  EXPECT_THAT(tick(), ElementsAre("a"));
  EXPECT_EQ(get(0, "a"), "first");
}

TEST_F(Cache, LoadsPreloadsAndMisses) {
  folder_.write("first", "1");
  folder_.write("second", "22");
  const std::array<const char*, 2> preload = {"first", nullptr};
  create(0, {{.idle_ms = 1,
              .preload = preload.data(),
              .make = [](void*, const char*, sprout_loaded* loaded, uint64_t*) -> void* {
                return new std::string(static_cast<const char*>(loaded->view.data), loaded->view.size);
              }}});
  EXPECT_EQ(get(0, "second"), "(none)");
  get(0, "missing");
  loading_.finish();
  EXPECT_EQ(get(0, "first") + get(0, "second") + get(0, "missing"), "122(none)");
  EXPECT_EQ(sprout_loader_pending(loading_.loader), 0U) << "a failure is not repeated each frame";
  EXPECT_EQ(counters().failures, 1U);
  EXPECT_THAT(tick(60), ElementsAre("22"));
}

TEST_F(Cache, NamesWhatIsWrong) {
  create(0, {{}});
  int object = 0;
  EXPECT_EQ(sprout_cache_put(cache_, 1, "a", &object, 1, &error_), SPROUT_INVALID);
  EXPECT_THAT(error_.message, testing::HasSubstr("no policy"));
}

TEST_F(Cache, AgreesWithAPlainListOfRecentUses) {
  create(0, {{.max_count = 7}});
  std::mt19937 random(2);
  std::list<std::string> recent;
  for (int i = 0; i < 3000; ++i) {
    const std::string key = std::to_string(random() % 20);
    const bool held = recent.remove(key) > 0;
    ASSERT_EQ(get(0, key) == key, held);
    if (!held) put(0, key);
    recent.push_front(key);
    recent.resize(std::min<size_t>(recent.size(), 7));
    tick();
  }
}

}  // namespace
}  // namespace sprout
