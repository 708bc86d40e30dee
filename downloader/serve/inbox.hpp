#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "ipc/transport.hpp"

namespace sprout::downloader {

// How other threads get work done on the one that serves the clients.
class Inbox {
 public:
  explicit Inbox(ipc::Listener& listener) : listener_(listener) {}

  void post(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) listener_.interrupt();
    waiting_.push_back(std::move(work));
  }

  void run() {
    std::unique_lock lock(mutex_);
    const auto taken = std::exchange(waiting_, {});
    lock.unlock();
    for (const auto& work : taken) work();
  }

 private:
  ipc::Listener& listener_;
  std::mutex mutex_;
  std::vector<std::function<void()>> waiting_;
};

}  // namespace sprout::downloader
