#include "downloader/fetch/work_queue.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kMaxBytes = 4'000'000;

}  // namespace

WorkQueue::WorkQueue() {
  while (threads_.size() < std::clamp<size_t>(core_count(), 2, 4)) {
    threads_.emplace_back([this](const std::stop_token& stop) { run(stop); });
  }
}

void WorkQueue::add(std::function<void()> work, size_t bytes, Turn turn) {
  std::unique_lock lock(mutex_);
  if (turn == Turn::last) taken_.wait(lock, [&] { return bytes_ < kMaxBytes; });
  queue_.emplace(turn == Turn::next ? queue_.begin() : queue_.end(), std::move(work), bytes);
  bytes_ += bytes;
  lock.unlock();
  added_.notify_one();
}

void WorkQueue::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (added_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    auto [work, bytes] = std::move(queue_.front());
    queue_.pop_front();
    bytes_ -= bytes;
    lock.unlock();
    taken_.notify_one();
    std::exchange(work, {})();
    lock.lock();
  }
}

}  // namespace sprout::downloader
