#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/parallel.hpp"

namespace sprout::ops {

// Like pipeline(), for items of very different sizes: `make` and `consume` take runs of about a megabyte.
template <class Item, class Size, class Make, class Consume>
void pipeline_in_batches(const std::vector<Item>& items, const Size& size_of, const Make& make, const Consume& consume,
                         size_t thread_count = core_count()) {
  constexpr uint64_t kBatchSize = 1'000'000;
  constexpr uint64_t kLeastItemSize = 4'000;  // what opening a file costs
  std::vector<std::span<const Item>> batches;
  uint64_t size = 0;
  for (size_t first = 0, i = 0; i < items.size(); ++i) {
    size += std::max<uint64_t>(size_of(items[i]), kLeastItemSize);
    if (size < kBatchSize && i + 1 < items.size()) continue;
    batches.push_back(std::span(items).subspan(first, i + 1 - first));
    first = i + 1;
    size = 0;
  }
  pipeline(
      batches.size(), [&](size_t i) { return make(batches[i]); },
      [&](size_t i, auto result) { consume(batches[i], std::move(result)); }, thread_count);
}

}  // namespace sprout::ops
