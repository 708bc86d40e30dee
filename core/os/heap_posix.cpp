#include "core/os/heap.hpp"

#include <malloc.h>

namespace sprout::os {

void trim_heap() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

}  // namespace sprout::os
