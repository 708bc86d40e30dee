#include "downloader/fetch/work_queue.hpp"

#include <optional>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "downloader/fetch/gently.hpp"
#include "downloader/fetch/work_threads.hpp"
#include "downloader/store/unsynced.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kMaxBytes = 450'000;              // waiting or in work
constexpr size_t kBulkBytesToAThread = 1'000'000;  // keeps it busy while the caller does some too

}  // namespace

// Any work can fall back on these, so add() never fails for lack of a thread.
WorkQueue::WorkQueue() {
  if (!start_threads(normal_, Turn::last)) fail(Fault::io, "cannot start a thread; too many programs are running");
}

WorkQueue::Queue& WorkQueue::queue_for(Turn turn) {
  if (turn == Turn::spare) return spare_;
  return turn == Turn::bulk ? bulk_ : normal_;
}

// Returns whether it has any, as the system may allow no more threads.
bool WorkQueue::start_threads(Queue& queue, Turn turn) try {
  for (; queue.threads < threads_for(turn); ++queue.threads) {
    threads_.emplace_back([this, &queue](const std::stop_token& stop) {
      std::optional<GentleThread> gentle;
      if (&queue == &spare_) gentle.emplace();
      run(queue, stop);
    });
  }
  return true;
} catch (const std::system_error&) {
  return queue.threads > 0;
}

void WorkQueue::add(std::function<void()> work, size_t bytes, Turn turn) {
  std::unique_lock lock(mutex_);
  // Waiting for starved threads would hold up the caller, which also receives for blocked reads.
  if (turn == Turn::spare && spare_.bytes >= kMaxBytes) turn = Turn::last;
  // Nor may the caller do work that could wait for them.
  if (turn == Turn::bulk && spare_.bytes > 0) turn = Turn::last;
  if (!start_threads(queue_for(turn), turn)) turn = Turn::last;
  if (turn == Turn::bulk && unfinished() >= bulk_.threads * kBulkBytesToAThread) {
    lock.unlock();
    return work();
  }
  Queue& queue = queue_for(turn);
  if (turn == Turn::last || turn == Turn::spare) done_.wait(lock, [&] { return queue.bytes < kMaxBytes; });
  queue.work.emplace(turn == Turn::next ? queue.work.begin() : queue.work.end(), std::move(work), bytes);
  queue.bytes += bytes;
  lock.unlock();
  queue.added.notify_one();
}

void WorkQueue::wait_for_disk() {
  std::unique_lock lock(mutex_);
  done_.wait(lock, [&] { return unfinished() == 0 || Unsynced::has_room(unfinished()); });
}

void WorkQueue::run(Queue& queue, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (queue.added.wait(lock, stop, [&] { return !queue.work.empty(); })) {
    auto [work, bytes] = std::move(queue.work.front());
    queue.work.pop_front();
    lock.unlock();
    std::exchange(work, {})();
    lock.lock();
    queue.bytes -= bytes;
    done_.notify_one();
  }
}

}  // namespace sprout::downloader
