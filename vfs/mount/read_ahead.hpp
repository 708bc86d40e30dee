#pragma once

#include "core/install/mount_plan.hpp"
#include "vfs/mount/patience.hpp"

namespace sprout::vfs {

// Keeps the kernel's read-ahead in one file off the line. The kernel does not say whether a game waits for a read. But
// if a read of several pages fails, it drops them quietly, and asks again for just the page that a game does wait for.
// So such a read is declined once if it misses. Thread-safe.
class ReadAhead {
 public:
  using Need = ReadPlan::Need;

  // Fills `out` from a level, with zeros past its end. Returns false if it declines.
  bool read(const File& file, size_t level, uint64_t offset, std::span<char> out, Need need, Patience& patience,
            const Caller& caller);

 private:
  ReadPlan plan_;
};

}  // namespace sprout::vfs
