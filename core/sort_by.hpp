#pragma once

#include <algorithm>
#include <iterator>
#include <map>
#include <vector>

namespace sprout {

// A stable sort for many items that have few different keys. Each key is worked out once.
template <class Items, class KeyOf>
void sort_by(Items&& items, const KeyOf& key_of) {
  using Item = std::ranges::range_value_t<Items>;
  std::map<std::invoke_result_t<KeyOf, const Item&>, std::vector<Item>> groups;
  for (Item& item : items) groups[key_of(item)].push_back(std::move(item));
  auto out = std::begin(items);
  for (auto& [key, group] : groups) out = std::move(group.begin(), group.end(), out);
}

}  // namespace sprout
