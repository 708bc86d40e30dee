#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace sprout {

size_t core_count();

// Runs work(0) to work(count - 1) on all cores, or on more threads if it mostly waits. After a failure no more work
// starts, and the first one is thrown.
void parallel_for(size_t count, const std::function<void(size_t)>& work, size_t thread_count = core_count());

// The same, in runs of neighbours if there are many, so that threads seldom meet at one folder or cache line.
void parallel_in_runs(size_t count, const std::function<void(size_t)>& work, size_t thread_count = core_count());

// The same for work that examines or reads files, folder by folder, and moves no folder.
void parallel_over_files(size_t count, const std::function<void(size_t)>& work);

// As parallel_for, and runs finish(i) after work(i), one at a time and in order. Work stays less than `window` ahead of
// it.
void parallel_in_order(size_t count, size_t window, const std::function<void(size_t)>& work,
                       const std::function<void(size_t)>& finish, size_t thread_count = core_count());

// Makes results on all cores and consumes them in order, holding only a few for each core at once.
template <class Make, class Consume>
void pipeline(size_t count, const Make& make, const Consume& consume, size_t thread_count = core_count()) {
  std::vector<std::optional<decltype(make(size_t{}))>> held(core_count() * 8);
  parallel_in_order(
      count, held.size(), [&](size_t i) { held[i % held.size()] = make(i); },
      [&](size_t i) { consume(i, *std::exchange(held[i % held.size()], std::nullopt)); }, thread_count);
}

}  // namespace sprout
