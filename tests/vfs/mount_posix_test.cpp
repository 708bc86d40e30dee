#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include <csignal>
#include <future>

#include "tests/vfs/mounted_posix.hpp"

namespace sprout::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

// Runs `body` in a process of its own, as a game would.
template <class Body>
pid_t start_child(const Body& body) {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(body() ? 0 : 1);
  return child;
}

int ending_of(pid_t child) {
  int status = 0;
  ::waitpid(child, &status, 0);
  return status;
}

bool is_mounted(const std::string& path) {
  struct statfs status {};
  return ::statfs(path.c_str(), &status) != 0 || os::volume_of(path) != os::volume_of(path + "/..");
}

class Reading : public Mounted {
 protected:
  void add_late() { add("late", {{.bytes = late_, .here = false}}); }
  std::future<Bytes> read_late() const {
    return std::async(std::launch::async, [this] { return read_file(at("late")); });
  }
  void set_offline(bool offline) {
    content_->with([&](State& state) { state.offline = offline; });
  }

  Bytes late_ = noise(300'001, 1);
};

TEST_F(Reading, ShowsFilesLinksAndModesAndRunsPrograms) {
  os::set_mode(folder_.write("build/bin/true", read_file("/bin/true")), 0755);
  folder_.write("build/data/空 %#", "");
  os::make_link(folder_ / "build/link", "data/plain");
  os::make_link(folder_ / "build/dangling", "nowhere");
  mount();
  EXPECT_EQ(os::Process({{at("bin/true")}}).wait().code, 0);
  EXPECT_EQ(read_file(at("link")), "plain");
  EXPECT_EQ(os::read_link(at("dangling")), "nowhere");
  EXPECT_EQ(os::info(at("bin/true"))->mode, 0755);
  EXPECT_THAT(os::list(at("data")), UnorderedElementsAre("plain", "空 %#"));
  EXPECT_FALSE(os::info(at("data/none")));
  EXPECT_FALSE(os::info(options_.player_folder));
}

TEST_F(Reading, ListsALargeFolder) {
  for (int i = 0; i < 1000; ++i) folder_.write(fmt::format("build/many/{:0100}", i), "");
  mount();
  EXPECT_EQ(os::list(at("many")).size(), 1000);
  EXPECT_EQ(os::list(at("many")).size(), 1000);
}

TEST_F(Reading, BlockedReadsHoldUpNoHit) {
  constexpr size_t kReaders = 40;
  for (size_t i = 0; i < kReaders; ++i) add(std::to_string(i), {{.bytes = late_, .here = false}});
  mount();
  std::vector<std::future<Bytes>> reads(kReaders);
  for (size_t i = 0; i < kReaders; ++i) {
    reads[i] = std::async(std::launch::async, [this, i] { return read_file(at(std::to_string(i))); });
  }
  EXPECT_TRUE(await_blocked(kReaders));
  EXPECT_EQ(read_file(at("data/plain")), "plain");
  for (size_t i = 0; i < kReaders; ++i) arrive(std::to_string(i));
  for (auto& read : reads) EXPECT_TRUE(read.get() == late_);
}

TEST_F(Reading, ReadAheadAsksForNoDownload) {
  add_late();
  mount();
  const os::File file(at("late"), os::Open::read);
  ::posix_fadvise(static_cast<int>(file.native()), 131'072, 65'536, POSIX_FADV_WILLNEED);
  Bytes bytes(16'384, '\0');
  auto read = std::async(std::launch::async, [&] { return file.read_at(0, bytes); });
  EXPECT_TRUE(await_blocked());
  const State waiting = state();
  arrive("late");
  EXPECT_EQ(read.get(), bytes.size());
  EXPECT_TRUE(late_.starts_with(bytes));
  EXPECT_THAT(waiting.blocked, ElementsAre(testing::Field(&FakeContent::Asked::range, Range{0, 16'384})));
  EXPECT_TRUE(waiting.prefetched.empty());
  EXPECT_TRUE(read_file(at("late")) == late_);
}

TEST_F(Reading, WaitsThroughAnOutageAndSaysSoOnce) {
  add_late();
  set_offline(true);
  mount();
  auto read = read_late();
  EXPECT_TRUE(content_->await([](State& state) { return state.failures >= 3; }));
  arrive("late");
  EXPECT_TRUE(read.get() == late_);
  mount_.reset();
  EXPECT_THAT(told_, ElementsAre(HasSubstr("the server is down"), HasSubstr("works again")));
}

TEST_F(Reading, FailsAfterTheOutageLimitAndNeverWithZeros) {
  add_late();
  set_offline(true);
  options_.outage_limit = 100ms;
  mount();
  EXPECT_THAT([&] { read_file(at("late")); }, fails(Fault::io, "Input/output error"));
  arrive("late");
  EXPECT_TRUE(read_file(at("late")) == late_);
  mount_.reset();
  EXPECT_THAT(told_, Contains(HasSubstr("gave up")));
}

TEST_F(Reading, AFileThatShrankIsAnError) {
  mount();
  const os::File file(at("data/plain"), os::Open::read);
  os::File(folder_ / "build/data/plain", os::Open::edit).resize(2);
  Bytes bytes(5, '\0');
  EXPECT_THAT([&] { file.read_at(0, bytes); }, fails(Fault::io));
}

TEST_F(Reading, CancelEndsWaits) {
  add_late();
  mount();
  auto read = read_late();
  EXPECT_TRUE(await_blocked());
  mount_->cancel();
  mount_->wait();
  EXPECT_THAT([&] { read.get(); }, fails(Fault::io));
}

TEST_F(Reading, AMappedReadSurvivesASignalAndEndsWithAKill) {
  add_late();
  mount();
  const auto game = [this, path = at("late")] {
    ::signal(SIGUSR1, [](int) {});
    const void* mapped = ::mmap(nullptr, late_.size(), PROT_READ, MAP_PRIVATE, ::open(path.c_str(), O_RDONLY), 0);
    return std::memcmp(mapped, late_.data(), late_.size()) == 0;
  };
  const pid_t killed = start_child(game);
  EXPECT_TRUE(await_blocked());
  ::kill(killed, SIGKILL);
  EXPECT_EQ(WTERMSIG(ending_of(killed)), SIGKILL);

  const size_t before = state().blocked.size();
  const pid_t signalled = start_child(game);
  EXPECT_TRUE(await_blocked(before + 1));
  for (int i = 0; i < 5; ++i) {
    ::kill(signalled, SIGUSR1);
    std::this_thread::sleep_for(20ms);
  }
  arrive("late");
  EXPECT_EQ(ending_of(signalled), 0);
}

class Mounting : public Mounted {
 protected:
  // A launcher in a process group of its own, whose game has left a process behind.
  pid_t start_launcher() {
    const pid_t launcher = start_child([this] {
      ::setsid();
      mount();
      run("sleep 100 >/dev/null 2>&1 & echo $! >../stray.new; mv ../stray.new ../stray");
      return ::pause() == 0;
    });
    EXPECT_TRUE(eventually([&] { return os::info(folder_ / "stray").has_value(); }));
    stray_ = std::stoi(read_file(folder_ / "stray"));
    return launcher;
  }

  void TearDown() override {
    if (stray_ > 0) ::kill(stray_, SIGKILL);
  }

  pid_t stray_ = 0;
};

TEST_F(Mounting, EndsWithTheObjectEvenWhileAFileIsOpen) {
  mount();
  const os::File file(at("data/plain"), os::Open::read);
  mount_.reset();
  EXPECT_FALSE(is_mounted(at("")));
}

TEST_F(Mounting, NoticesAnUnmountFromOutside) {
  mount();
  EXPECT_EQ(run("folder=$PWD; cd /; fusermount3 -u \"$folder\""), 0);
  mount_->wait();
}

TEST_F(Mounting, EndsWhenTheLauncherIsKilled) {
  const pid_t launcher = start_launcher();
  EXPECT_TRUE(is_mounted(at("")));
  ::kill(launcher, SIGKILL);
  ending_of(launcher);
  EXPECT_TRUE(eventually([&] { return !is_mounted(at("")); }));
}

TEST_F(Mounting, ClearsADeadMount) {
  const pid_t launcher = start_launcher();
  Bytes guard(20, '\0');
  os::File(fmt::format("/proc/{0}/task/{0}/children", launcher), os::Open::read).read_at(0, guard);
  ::kill(std::stoi(guard), SIGKILL);
  ::kill(launcher, SIGKILL);
  ending_of(launcher);
  EXPECT_TRUE(is_mounted(at("")));
  mount();
  EXPECT_EQ(mount_->folder(), os::absolute(at("")));
  EXPECT_EQ(read_file(at("data/plain")), "plain");
  mount_.reset();
  EXPECT_FALSE(is_mounted(at("")));
}

TEST_F(Mounting, RefusesAFolderInUseOrOneThatCoversItsOwnFiles) {
  mount();
  EXPECT_THAT([&] { vfs::Mount(*content_, options_).wait(); }, fails(Fault::busy, "already mounted"));
  options_.mountpoint = folder_.path();
  EXPECT_THAT([&] { mount(); }, fails(Fault::invalid, "would cover"));
}

}  // namespace
}  // namespace sprout::test
