#include "core/net/connections.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace sprout::net {
namespace {

// How many slots are left after 20 batches ran at once, each of which opened that many connections.
long kept_after_burst(long opened) {
  Connections connections;
  std::vector<Connections::Lease> running;
  for (uint64_t batch = 1; batch <= 20; ++batch) running.push_back(connections.take(Lane::urgent, batch));
  const std::vector<std::weak_ptr<Connections::Slot>> slots(running.begin(), running.end());
  for (; !running.empty(); running.pop_back()) connections.ended(running.back(), CURLE_OK, opened);
  EXPECT_FALSE(slots.front().expired()) << "the warmest stays";
  return std::ranges::count_if(slots, [](const auto& slot) { return !slot.expired(); });
}

TEST(Connections, SingleConnectionsStayWarm) { EXPECT_EQ(kept_after_burst(1), 20); }

TEST(Connections, WideBatchesLeaveFewOpen) {
  EXPECT_EQ(kept_after_burst(Connections::kOfABatch), 1 + Connections::kIdle / Connections::kOfABatch);
}

}  // namespace
}  // namespace sprout::net
