#include "core/os/heap.hpp"

#include <malloc.h>

namespace sprout::os {

void trim_heap() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

void keep_large_buffers() {
#ifdef __GLIBC__
  constexpr int kLargest = 16'000'000;
  ::mallopt(M_MMAP_THRESHOLD, kLargest);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kLargest);
#endif
}

}  // namespace sprout::os
