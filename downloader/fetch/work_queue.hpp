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
  // `spare` is on threads that do it gently(), while those keep up.
  enum class Turn { next, last, spare };

  WorkQueue();

  // Blocks while too many bytes are waiting, which slows the download to what the disk takes.
  void add(std::function<void()> work, size_t bytes, Turn turn);

 private:
  struct Queue {
    std::condition_variable_any added;
    std::deque<std::pair<std::function<void()>, size_t>> work;
    size_t bytes = 0;
  };

  void run(Queue& queue, const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable done_;
  Queue normal_;
  Queue spare_;
  std::vector<std::jthread> threads_;
};

}  // namespace sprout::downloader
