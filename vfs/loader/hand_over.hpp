#pragma once

#include <boost/lockfree/queue.hpp>
#include <memory>

namespace sprout::vfs {

// A lock-free queue of owned items, for any number of threads.
template <class Item>
class HandOver {
 public:
  HandOver() = default;
  HandOver(const HandOver&) = delete;
  ~HandOver() {
    queue_.consume_all([](Item* item) { delete item; });
  }

  void push(Item item) { queue_.push(new Item(std::move(item))); }
  std::unique_ptr<Item> pop() {
    Item* item = nullptr;
    return std::unique_ptr<Item>(queue_.pop(item) ? item : nullptr);
  }

 private:
  boost::lockfree::queue<Item*> queue_{128};
};

}  // namespace sprout::vfs
