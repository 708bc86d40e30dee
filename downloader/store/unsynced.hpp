#pragma once

#include <cstdint>

namespace sprout::downloader {

// What one writer's unsynced bytes cost to download. The writer guards it. All in the process share one limit, as one
// power cut takes them all.
class Unsynced {
 public:
  Unsynced() = default;
  Unsynced(const Unsynced&) = delete;
  Unsynced& operator=(const Unsynced&) = delete;
  ~Unsynced() { remove(bytes_); }

  // Whether the limit is not reached even with so many bytes that are still to be written.
  static bool has_room(uint64_t unwritten);

  uint64_t bytes() const { return bytes_; }
  void add(uint64_t bytes);
  void remove(uint64_t bytes);
  // Whether to sync. Only add() and remove() change it, so a writer that waits can count on that sync.
  bool is_due() const { return due_; }
  // Then the writer must wait for its sync.
  bool is_too_much() const { return due_ && !has_room(0); }

 private:
  void judge();

  uint64_t bytes_ = 0;
  bool due_ = false;
};

}  // namespace sprout::downloader
