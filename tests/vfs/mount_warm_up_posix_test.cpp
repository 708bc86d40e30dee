#include <sys/wait.h>

#include <csignal>

#include "tests/vfs/mounted_posix.hpp"
#include "vfs/mount/start_steps.hpp"

// A mount takes the steps of a game's last start ahead of the game.
namespace sprout::test {
namespace {

using testing::Contains;
using testing::Field;
using testing::IsEmpty;
using testing::Not;

class WarmUp : public Mounted {
 protected:
  void SetUp() override {
    Mounted::SetUp();
    if (IsSkipped()) return;
    content_->with([](State& state) { state.complete = true; });
    options_.steps_file = folder_ / "steps";
    add("last", {{.bytes = "last"}});
  }

  void end_run() {
    read_file(at("last"));
    mount_.reset();
    content_->with([](State& state) {
      state.read.clear();
      state.prefetched.clear();
      state.used.clear();
    });
  }

  void await_read(const std::string& path, uint64_t end) const {
    const auto is_it = [&](const FakeContent::Asked& read) { return read.path == path && read.range.end >= end; };
    ASSERT_TRUE(content_->await([&](State& state) { return std::ranges::any_of(state.read, is_it); })) << path;
  }

  void mount_and_warm_up() {
    mount();
    await_read("last", 1);
  }
};

TEST_F(WarmUp, TheGameFindsItsNamesListingsAndBytesInTheKernel) {
  const Bytes bytes = noise(500'000, 1);
  add("data/large", {{.bytes = bytes}});
  folder_.write("build/listed/one", "");
  mount();
  EXPECT_TRUE(os::info(at("data/plain")));
  EXPECT_FALSE(os::info(at("data/missing")));
  os::list(at("listed"));
  read_file(at("data/large"));
  end_run();

  mount_and_warm_up();
  await_read("data/large", bytes.size());
  os::rename(folder_ / "build/data/plain", folder_ / "build/data/missing");
  folder_.write("build/listed/two", "");
  EXPECT_TRUE(os::info(at("data/plain")));
  EXPECT_FALSE(os::info(at("data/missing")));
  EXPECT_THAT(os::list(at("listed")), testing::ElementsAre("one"));
  EXPECT_EQ(read_file(at("data/large")), bytes);
  uint64_t read = 0;
  for (const FakeContent::Asked& each : state().read) read += each.path == "data/large" ? each.range.size() : 0;
  EXPECT_EQ(read, bytes.size());
}

TEST_F(WarmUp, ItShowsWhatChangedBetweenRuns) {
  add("changed", {{.bytes = "before"}});
  add("modded", {{.bytes = "the game's"}});
  mount();
  for (const char* path : {"changed", "modded", "data/plain"}) read_file(at(path));
  for (const char* path : {"new", "saved"}) EXPECT_FALSE(os::info(at(path)));
  end_run();

  add("changed", {{.bytes = "after!"}});
  add("new", {{.bytes = "new"}});
  os::remove(folder_ / "build/data/plain");
  for (const char* path : {"player/modded", "player/saved"}) folder_.write(path, "the player's");
  mount_and_warm_up();
  EXPECT_EQ(run("test ! -e data/plain; echo more >data/plain"), 0);
  EXPECT_EQ(read_file(at("changed")) + read_file(at("new")), "after!new");
  for (const char* path : {"modded", "saved"}) EXPECT_EQ(read_file(at(path)), "the player's");
}

TEST_F(WarmUp, ItDownloadsNothingUsesNothingAndChoosesNoStandIn) {
  add("evicted", {{.bytes = "evicted"}});
  add("texture", {{.bytes = "real"}, {.bytes = "blur"}});
  add("model", {{.bytes = "real"}, {.bytes = "coarse"}});
  content_->with([](State& state) { state.tied = {"model"}; });
  mount();
  for (const char* path : {"evicted", "texture", "model"}) read_file(at(path));
  end_run();

  content_->with([](State& state) { state.levels["evicted"][0].here = state.levels["texture"][0].here = false; });
  mount_and_warm_up();
  EXPECT_THAT(state().blocked, IsEmpty());
  EXPECT_THAT(state().prefetched, IsEmpty());
  EXPECT_THAT(state().used, IsEmpty());
  arrive("texture");
  EXPECT_EQ(read_file(at("texture")), "real");
}

TEST_F(WarmUp, AListingShowsWhatAnotherProgramSavedAfterIt) {
  mount();
  os::list(at("data"));
  end_run();
  mount_and_warm_up();
  folder_.write("player/data/save", "");
  EXPECT_THAT(os::list(at("data")), testing::UnorderedElementsAre("plain", "save"));
}

TEST_F(WarmUp, AFileThatOnlyItOpenedIsLeftOutNextTime) {
  add("intro", {{.bytes = "intro"}});
  mount();
  read_file(at("intro"));
  end_run();
  mount_and_warm_up();
  EXPECT_THAT(state().read, Contains(Field(&FakeContent::Asked::path, "intro")));
  end_run();
  mount_and_warm_up();
  EXPECT_THAT(state().read, Not(Contains(Field(&FakeContent::Asked::path, "intro"))));
}

TEST_F(WarmUp, AKilledLauncherEndsWhileItRuns) {
  {
    vfs::StartSteps steps(options_.steps_file);
    steps.note_read("last", 4, {0, 1});
    for (int number = 0; number < 40'000; ++number) steps.note({.path = fmt::format("missing-{}", number)});
  }
  const auto launch = [&]() noexcept {
    mount_and_warm_up();  // which leaves the lookups to be done
    ::kill(::getpid(), HasFailure() ? SIGABRT : SIGKILL);
  };
  const pid_t launcher = ::fork();
  if (launcher == 0) launch();
  int status = 0;
  EXPECT_TRUE(eventually([&] { return ::waitpid(launcher, &status, WNOHANG) == launcher; }));
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_TRUE(eventually([&] { return ::rmdir(options_.mountpoint.c_str()) == 0; }));
}

}  // namespace
}  // namespace sprout::test
