#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "core/bytes.hpp"

// What the mount asks for when bytes are not here. Pure logic, which `sprout-ops simulate` runs too.
namespace sprout {

// The kernel's read-ahead while an install is incomplete or a trace is recorded.
inline constexpr unsigned kShortReadAhead = 16'384;

// The level to show of a file that has none wholly here. `sizes` are those of its levels.
size_t quickest_level(std::span<const uint64_t> sizes, uint64_t real_bytes_here);

// Follows the reads of one file. Thread-safe.
class ReadPlan {
 public:
  // Whether the game waits for a read, or the kernel may only be reading ahead.
  enum class Need { certain, unknown };
  struct Miss {
    Range blocked;
    Range next;  // to prefetch; empty unless the game reads in sequence
  };

  // For every read, first.
  void note(Range range);
  // Empty if the read is to be declined, which happens once to a read whose need is unknown.
  std::optional<Miss> plan_miss(Range range, Need need);

 private:
  std::mutex mutex_;
  std::map<uint64_t, uint64_t> declined_;  // end by begin
  Range run_{0, 0};                        // the latest reads that adjoin
};

}  // namespace sprout
