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
  // `spare` is on threads that do it gently(), while those keep up. `bulk` is brief work that nobody waits for; the
  // caller does what the threads have no room for, as waking one more costs about as much as the work.
  enum class Turn { next, last, spare, bulk };

  WorkQueue();

  // Blocks while too many bytes are waiting, which slows the download to what the disk takes.
  void add(std::function<void()> work, size_t bytes, Turn turn);
  // Blocks while the work here and what is unsynced reach their limit together. Past it the work itself waits.
  void wait_for_disk();

 private:
  struct Queue {
    std::condition_variable_any added;
    std::deque<std::pair<std::function<void()>, size_t>> work;
    size_t threads = 0;
    size_t bytes = 0;  // waiting or in work
  };

  size_t unfinished() const { return normal_.bytes + bulk_.bytes; }
  Queue& queue_for(Turn turn);
  bool start_threads(Queue& queue, Turn turn);
  void run(Queue& queue, const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable done_;
  Queue normal_;
  Queue bulk_;
  Queue spare_;
  std::vector<std::jthread> threads_;
};

}  // namespace sprout::downloader
