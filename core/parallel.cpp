#include "core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <variant>

#include "core/os/nearby_paths.hpp"

namespace sprout {
namespace {

// A `Held` lives through each run.
template <class Held>
void run_in_runs(size_t count, const std::function<void(size_t)>& work, size_t thread_count) {
  constexpr size_t kRunsEach = 64;  // as one item may take far longer than the rest
  const size_t run = 1 + count / (kRunsEach * thread_count);
  const auto work_on_run = [&](size_t number) {
    [[maybe_unused]] const Held held;
    for (size_t i = number * run; i < std::min(count, (number + 1) * run); ++i) work(i);
  };
  parallel_for((count + run - 1) / run, work_on_run, thread_count);
}

}  // namespace

size_t core_count() {
  static const size_t count = std::max(1U, std::thread::hardware_concurrency());  // which reads a file each time
  return count;
}

void parallel_for(size_t count, const std::function<void(size_t)>& work, size_t thread_count) {
  std::atomic<size_t> next = 0;
  std::once_flag failed;
  std::exception_ptr failure;
  const auto run = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> threads;
    for (size_t i = 1; i < std::min(count, thread_count); ++i) threads.emplace_back(run);
    run();
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_in_runs(size_t count, const std::function<void(size_t)>& work, size_t thread_count) {
  run_in_runs<std::monostate>(count, work, thread_count);
}

void parallel_over_files(size_t count, const std::function<void(size_t)>& work) {
  run_in_runs<os::NearbyPaths>(count, work, core_count());
}

void parallel_in_order(size_t count, size_t window, const std::function<void(size_t)>& work,
                       const std::function<void(size_t)>& finish, size_t thread_count) {
  std::mutex mutex;
  std::condition_variable advanced;
  std::vector<bool> ready(window);
  size_t finished = 0;
  bool failed = false;
  const auto work_and_finish = [&](size_t i) {
    try {
      std::unique_lock lock(mutex);
      advanced.wait(lock, [&] { return failed || i < finished + window; });
      if (failed) return;
      lock.unlock();
      work(i);
      lock.lock();
      ready[i % window] = true;
      // Whoever completes the oldest item also finishes those that waited behind it.
      if (i != finished) return;
      while (!failed && ready[finished % window]) {
        ready[finished % window] = false;
        const size_t oldest = finished;
        lock.unlock();
        finish(oldest);
        lock.lock();
        ++finished;
        advanced.notify_all();
      }
    } catch (...) {
      const std::lock_guard lock(mutex);
      failed = true;
      advanced.notify_all();
      throw;
    }
  };
  parallel_for(count, work_and_finish, thread_count);
}

}  // namespace sprout
