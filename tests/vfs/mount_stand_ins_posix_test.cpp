#include <future>

#include "core/os/mapping.hpp"
#include "tests/vfs/mounted_posix.hpp"

namespace sprout::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;

class StandIns : public Mounted {
 protected:
  void add_texture(bool paddable = true) {
    add("tex", {{.bytes = real_, .here = false}, {.bytes = "blurred", .paddable = paddable}});
  }

  int64_t modified() const { return os::info(at("tex"))->modified; }
  static int64_t now() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

  Bytes real_ = noise(100'000, 2);
  Bytes padded_ = "blurred" + Bytes(real_.size() - 7, '\0');
};

TEST_F(StandIns, LookingDownloadsNothingAndOpeningAsksForTheRealFile) {
  add_texture();
  mount();
  EXPECT_EQ(run("ls -lR >/dev/null"), 0);
  EXPECT_EQ(os::info(at("tex"))->size, real_.size());
  EXPECT_TRUE(state().prefetched.empty());
  EXPECT_TRUE(read_file(at("tex")) == padded_);
  EXPECT_TRUE(state().blocked.empty());
  EXPECT_THAT(state().prefetched, ElementsAre(Field(&FakeContent::Asked::level, 0)));
}

TEST_F(StandIns, KeepTheirOwnSizeUnlessTheyCanBePadded) {
  add_texture(false);
  add("large", {{.bytes = "real", .here = false}, {.bytes = "previous", .paddable = true}});
  mount();
  EXPECT_EQ(read_file(at("tex")), "blurred");
  EXPECT_EQ(read_file(at("large")), "previous");
}

TEST_F(StandIns, OneThatIsMissingTooIsFetchedFirst) {
  add("tex", {{.bytes = real_, .here = false}, {.bytes = "finer", .here = false}, {.bytes = "coarse", .here = false}});
  mount();
  auto read = std::async(std::launch::async, [&] { return read_file(at("tex")); });
  EXPECT_TRUE(await_blocked());
  arrive("tex", 2);
  EXPECT_EQ(read.get(), "coarse");
}

TEST_F(StandIns, OfAGroupMoveOnTogetherAndOnlyWhenNoneIsOpen) {
  for (const std::string name : {"mesh", "atlas"}) {
    add(name, {{.bytes = "real " + name, .here = false}, {.bytes = "low " + name}});
    content_->with([&](State& state) { state.groups[name] = "hero"; });
  }
  options_.hold = 0s;
  mount();
  std::optional<os::File> mesh(std::in_place, at("mesh"), os::Open::read);
  arrive("mesh");
  arrive("atlas");
  EXPECT_EQ(read_file(at("atlas")), "low atlas");
  EXPECT_EQ(read_file(at("atlas")), "low atlas");
  mesh.reset();
  EXPECT_TRUE(eventually([&] { return read_file(at("atlas")) == "real atlas"; }));
  EXPECT_EQ(read_file(at("mesh")), "real mesh");
}

TEST_F(StandIns, AreHeldAfterALookup) {
  add_texture(false);
  options_.hold = 1h;
  mount();
  const auto before = os::info(at("tex"));
  arrive("tex");
  EXPECT_EQ(read_file(at("tex")), "blurred");
  EXPECT_EQ(read_file(at("tex")), "blurred");
  EXPECT_EQ(os::info(at("tex")), before);
}

TEST_F(StandIns, AreHeldWhileMappedAndThenGiveWay) {
  add_texture();
  options_.hold = 0s;
  mount();
  const auto before = os::info(at("tex"));
  {
    const os::Mapping mapped(os::File(at("tex"), os::Open::read).native(), real_.size(), os::Access::read);
    EXPECT_EQ(mapped.view()[0], 'b');
    arrive("tex");
    EXPECT_TRUE(read_file(at("tex")) == padded_);
    EXPECT_TRUE(mapped.view() == padded_);
  }
  EXPECT_TRUE(eventually([&] { return os::info(at("tex"))->id != before->id; }));
  EXPECT_TRUE(read_file(at("tex")) == real_);
  EXPECT_GT(modified(), before->modified);
}

TEST_F(StandIns, OneThatVanishesAfterTheLookupGivesWayToTheRealFile) {
  add_texture(false);
  options_.hold = 1h;
  mount();
  EXPECT_EQ(os::info(at("tex"))->size, 7);
  add("tex", {{.bytes = real_}});
  EXPECT_TRUE(read_file(at("tex")) == real_);
}

TEST_F(StandIns, CanBeSwitchedOff) {
  add_texture();
  options_.stand_ins = false;
  mount();
  auto read = std::async(std::launch::async, [&] { return read_file(at("tex")); });
  EXPECT_TRUE(await_blocked());
  arrive("tex");
  EXPECT_TRUE(read.get() == real_);
}

TEST_F(StandIns, WritingCopiesTheRealFile) {
  add_texture();
  options_.hold = 1h;
  mount();
  EXPECT_TRUE(read_file(at("tex")) == padded_);
  arrive("tex");
  os::File(at("tex"), os::Open::append).append("more");
  EXPECT_TRUE(read_file(at("tex")) == real_ + "more");
}

TEST_F(StandIns, TheRealFileIsDatedAfterARunThatWasKilled) {
  add_texture();
  mount();
  EXPECT_LT(modified(), os::info(folder_ / "build/tex")->modified);
  const Bytes at_the_kill = read_file(options_.state_file);
  mount_.reset();
  replace_file(options_.state_file, at_the_kill + R"({"path":"cut sh)");
  const int64_t ended = now();
  arrive("tex");
  mount();
  const int64_t dated = modified();
  EXPECT_GT(dated / 1'000'000'000, ended / 1'000'000'000);
  EXPECT_TRUE(eventually([&] { return now() > dated; }));
  mount();
  EXPECT_EQ(modified(), dated) << "a game would rebuild its cache on every run";
}

TEST_F(StandIns, StateFromANewerSproutIsRefused) {
  replace_file(options_.state_file, "{\"format\":2}\n");
  EXPECT_THAT([&] { mount(); }, fails(Fault::version));
}

}  // namespace
}  // namespace sprout::test
