#pragma once

#include <functional>
#include <mutex>
#include <thread>

namespace sprout::launcher::window {

// Runs pieces of work one after another, off the caller's thread. It has no thread while it has no work. Thread-safe.
class Lane {
 public:
  using Work = std::function<void(const std::stop_token&)>;

  void append(Work work) {
    const std::lock_guard lock(mutex_);
    thread_ = std::jthread([before = std::move(thread_), work = std::move(work)](const std::stop_token& stop) mutable {
      if (before.joinable()) {
        const std::stop_callback pass_on(stop,
                                         [source = before.get_stop_source()]() mutable { source.request_stop(); });
        before.join();
      }
      work(stop);
    });
  }

  // Asks all of it to stop, and does not wait.
  void stop() {
    const std::lock_guard lock(mutex_);
    thread_.request_stop();
  }

  // Waits for all of it to end.
  void wait() {
    std::unique_lock lock(mutex_);
    std::jthread last = std::move(thread_);
    lock.unlock();
    if (last.joinable()) last.join();
  }

 private:
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace sprout::launcher::window
