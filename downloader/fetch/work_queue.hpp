#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sprout::downloader {

// Runs work on a few threads, so that hashing and disk writes overlap the network. Work must not throw.
class WorkQueue {
 public:
  enum class Turn { next, last };

  WorkQueue();

  // Blocks while too many bytes are waiting, which slows the download to what the disk takes.
  void add(std::function<void()> work, size_t bytes, Turn turn);

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::condition_variable taken_;
  std::deque<std::pair<std::function<void()>, size_t>> queue_;
  size_t bytes_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace sprout::downloader
