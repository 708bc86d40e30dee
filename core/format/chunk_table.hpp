#pragma once

#include <atomic>
#include <functional>

#include "core/format/segment.hpp"
#include "core/os/file.hpp"
#include "core/os/mapping.hpp"

namespace sprout {

// Where each chunk lies: an open-addressed hash table in a mapped file, written by sproutd and read by games with no
// lock. It is only a guide, rebuilt from the index after a crash. It never grows: a later generation replaces it.
class ChunkTable {
 public:
  // The newest generation, if there is a sound one.
  static std::optional<ChunkTable> open(const std::string& store, os::Access access);
  // A later generation with room for `count` chunks, which `fill` adds before any reader can see it.
  static ChunkTable create(const std::string& store, uint64_t count, const std::function<void(ChunkTable&)>& fill);

  // By Hash::head. Two chunks that share a head may lie in two slots, so `accept` is offered each.
  template <class Accept>
  bool find(uint64_t head, uint64_t mask, const Accept& accept) const {
    for (uint64_t step = 0, i = head & last_; step <= last_; ++step, i = (i + 1) & last_) {
      const uint64_t place = slots_[i].place.load(std::memory_order_acquire);
      if (place == kEmpty) break;
      if (place != kErased && ((slots_[i].head.load(std::memory_order_relaxed) ^ head) & mask) == 0 &&
          accept(Place::unpack(place))) {
        return true;
      }
    }
    return false;
  }
  bool is_retired() const { return header_->retired.load(std::memory_order_acquire) != 0; }
  // Rises whenever a segment is removed, so that readers let go of its disk space.
  uint64_t removals() const { return header_->removals.load(std::memory_order_relaxed); }

  // For the writer.
  bool is_full() const { return header_->used * 10 > last_ * 7; }
  void insert(uint64_t head, Place place);
  // Moves the entry, or erases it if `to` is empty.
  void replace(uint64_t head, Place from, std::optional<Place> to);
  void each(const std::function<void(uint64_t head, Place)>& visit) const;
  void note_removal() { ++header_->removals; }
  // Sends readers to the next generation.
  void retire() { header_->retired = 1; }
  // A durable mark that says which state of the index the table matches; 0 while it is being changed.
  uint64_t seal() const { return header_->seal; }
  void set_seal(uint64_t seal);

 private:
  static constexpr uint64_t kEmpty = 0;
  static constexpr uint64_t kErased = 1;

  struct Header {
    uint64_t magic;
    uint64_t capacity;
    uint64_t used;  // slots that are not empty
    uint64_t seal;
    std::atomic<uint64_t> retired;
    std::atomic<uint64_t> removals;
  };
  struct Slot {
    std::atomic<uint64_t> head;
    std::atomic<uint64_t> place;
  };
  static_assert(sizeof(Header) == 48 && sizeof(Slot) == 16 && std::atomic<uint64_t>::is_always_lock_free);

  ChunkTable(os::File file, uint64_t size, os::Access access);

  os::File file_;
  os::Mapping mapping_;
  Header* header_;
  Slot* slots_;
  uint64_t last_;  // the capacity, a power of two, less one
};

}  // namespace sprout
