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
  bool is_due() const;
  // Then the writer must wait. Only one whose own sync is due does, as no other's would wake it.
  bool is_too_much() const { return is_due() && !has_room(0); }

 private:
  uint64_t bytes_ = 0;
};

}  // namespace sprout::downloader
