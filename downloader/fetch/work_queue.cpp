#include "downloader/fetch/work_queue.hpp"

#include <utility>

#include "downloader/fetch/gently.hpp"
#include "downloader/fetch/work_threads.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kMaxBytes = 450'000;  // waiting or in work; a crash loses them

}  // namespace

WorkQueue::WorkQueue() {
  while (threads_.size() < threads_for(Turn::last)) {
    threads_.emplace_back([this](const std::stop_token& stop) { run(normal_, stop); });
  }
}

void WorkQueue::add(std::function<void()> work, size_t bytes, Turn turn) {
  std::unique_lock lock(mutex_);
  // Waiting for starved threads would hold up the caller, which also receives for blocked reads.
  Queue& queue = turn == Turn::spare && spare_.bytes < kMaxBytes ? spare_ : normal_;
  while (&queue == &spare_ && threads_.size() < threads_for(Turn::last) + threads_for(Turn::spare)) {
    threads_.emplace_back([this](const std::stop_token& stop) {
      GentleThread gentle;
      run(spare_, stop);
    });
  }
  if (turn != Turn::next) done_.wait(lock, [&] { return queue.bytes < kMaxBytes; });
  queue.work.emplace(turn == Turn::next ? queue.work.begin() : queue.work.end(), std::move(work), bytes);
  queue.bytes += bytes;
  lock.unlock();
  queue.added.notify_one();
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
