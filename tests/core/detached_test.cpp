#include "core/detached.hpp"

#include <gtest/gtest.h>

#include <future>
#include <memory>

#include "core/parallel.hpp"

namespace sprout {
namespace {

// More threads than cores start them, so that many could end before their starter runs again.
TEST(Detached, ShortThreadsLeaveEachOtherAlone) {
  constexpr size_t kCount = 2000;
  std::vector<std::future<size_t>> results(kCount);
  const auto start = [&](size_t i) {
    const auto task = std::make_shared<std::packaged_task<size_t()>>([i] { return i; });
    results[i] = task->get_future();
    run_detached([task] { (*task)(); });
  };
  parallel_for(kCount, start, 4 * core_count());
  for (size_t i = 0; i < kCount; ++i) ASSERT_EQ(results[i].get(), i);
}

}  // namespace
}  // namespace sprout
