#pragma once

#include <atomic>

#include "core/os/file.hpp"

// Windows offers none of this, so there it does nothing.
namespace sprout::os {

// Makes the next reads show what is on the disk or still on its way there. After a failed sync Linux goes on showing
// the bytes that it lost.
void forget_cached(const File& file, Range range = kWholeFile);
// The same if the file can be opened.
void forget_cached(const std::string& path);

// The most that the page cache could hold.
uint64_t memory_size();

// How much of what one writer writes stays in the page cache. A large job would otherwise push out what other programs
// use, the game first of all, and spend longer on finding room there than on writing. Thread-safe.
class CacheShare {
 public:
  static uint64_t usual() { return memory_size() / 8; }
  explicit CacheShare(uint64_t size = usual()) : size_(size) {}

  // Counts bytes that were written. Those that do not fit are to be forgotten, once they are on the disk.
  bool fits(uint64_t written) { return (used_ += written) <= size_; }

 private:
  uint64_t size_;
  std::atomic<uint64_t> used_ = 0;
};

}  // namespace sprout::os
