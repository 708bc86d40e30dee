#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace sprout {

// The numbers of items that are kept elsewhere, by their hashes. There may be millions, and a std::unordered_map would
// allocate for each. Only a hash's low half is kept, so `is_it(number)` says whether an item is the one.
class HashIndex {
 public:
  template <class IsIt>
  std::optional<uint32_t> find(uint64_t hash, const IsIt& is_it) const {
    const Slot& slot = slots_[probe(static_cast<uint32_t>(hash), is_it)];
    return slot.is_free() ? std::nullopt : std::optional(slot.number);
  }

  // Returns `number`, unless the item has one already.
  template <class IsIt>
  uint32_t add(uint64_t hash, uint32_t number, const IsIt& is_it) {
    if (3 * count_ >= 2 * slots_.size()) grow();
    Slot& slot = slots_[probe(static_cast<uint32_t>(hash), is_it)];
    if (slot.is_free()) {
      slot = {static_cast<uint32_t>(hash), number};
      ++count_;
    }
    return slot.number;
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t number = UINT32_MAX;

    bool is_free() const { return number == UINT32_MAX; }
  };

  // The item's slot, or the free one that it would take.
  template <class IsIt>
  size_t probe(uint32_t hash, const IsIt& is_it) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (!slots_[at].is_free() && (slots_[at].hash != hash || !is_it(slots_[at].number))) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (!slot.is_free()) slots_[probe(slot.hash, [](uint32_t) { return false; })] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t count_ = 0;
};

}  // namespace sprout
