#include "downloader/fetch/work_queue.hpp"

#include <gtest/gtest.h>

#include <future>

#include "downloader/store/sync_step.hpp"
#include "downloader/store/unsynced.hpp"

namespace sprout::downloader {
namespace {

using Turn = WorkQueue::Turn;
constexpr size_t kPastAnyRoom = 10'000'000;

class WorkQueueTest : public testing::Test {
 protected:
  void TearDown() override { release_.set_value(); }

  void add_stuck(size_t bytes, Turn turn) {
    queue_.add([released = released_] { released.wait(); }, bytes, turn);
  }

  std::thread::id runner_of(Turn turn) {
    std::packaged_task<std::thread::id()> task([] { return std::this_thread::get_id(); });
    std::future<std::thread::id> runner = task.get_future();
    queue_.add([shared = std::make_shared<decltype(task)>(std::move(task))] { (*shared)(); }, 1, turn);
    return runner.get();
  }

 private:
  std::promise<void> release_;
  std::shared_future<void> released_ = release_.get_future();
  WorkQueue queue_;
};

TEST_F(WorkQueueTest, TheCallerDoesBulkWorkOnlyWhenThereIsNoRoom) {
  EXPECT_NE(runner_of(Turn::bulk), std::this_thread::get_id());
  add_stuck(kPastAnyRoom, Turn::bulk);
  EXPECT_EQ(runner_of(Turn::bulk), std::this_thread::get_id());
}

TEST_F(WorkQueueTest, BulkWorkSharesItsRoomWithOtherWork) {
  add_stuck(kPastAnyRoom, Turn::last);
  EXPECT_EQ(runner_of(Turn::bulk), std::this_thread::get_id());
}

TEST_F(WorkQueueTest, NoWorkCountsAsBulkWhileSpareWorkMayBeStarved) {
  for (int i = 0; i < 8; ++i) add_stuck(1, Turn::bulk);
  add_stuck(1, Turn::spare);
  EXPECT_NE(runner_of(Turn::bulk), std::this_thread::get_id());
}

TEST_F(WorkQueueTest, AwaitedWorkPassesBulkWorkThatIsStuck) {
  for (int i = 0; i < 8; ++i) add_stuck(1, Turn::bulk);
  add_stuck(kPastAnyRoom, Turn::bulk);
  EXPECT_NE(runner_of(Turn::last), std::this_thread::get_id());
  EXPECT_NE(runner_of(Turn::next), std::this_thread::get_id());
}

TEST(WorkQueue, TheCallerWaitsWhileWorkAndUnsyncedBytesTogetherReachTheLimit) {
  Unsynced written;
  std::promise<void> release;
  WorkQueue queue;
  queue.add([released = release.get_future().share()] { released.wait(); }, 1000, Turn::bulk);
  written.add(kMostUnsynced - 1001);
  queue.wait_for_disk();
  written.add(1);
  const std::future<void> caller = std::async(std::launch::async, [&] { queue.wait_for_disk(); });
  EXPECT_EQ(caller.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  release.set_value();
  caller.wait();
}

}  // namespace
}  // namespace sprout::downloader
