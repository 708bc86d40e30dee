#pragma once

#include <algorithm>

#include "core/parallel.hpp"
#include "downloader/fetch/work_queue.hpp"

namespace sprout::downloader {

// How many threads a WorkQueue has for work of this turn.
inline size_t threads_for(WorkQueue::Turn turn) {
  if (turn == WorkQueue::Turn::bulk) return std::clamp<size_t>(core_count() - 1, 1, 4);  // the caller has a core
  return turn == WorkQueue::Turn::spare ? 2 : std::clamp<size_t>(core_count(), 2, 4);
}

}  // namespace sprout::downloader
