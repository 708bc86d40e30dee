#include "core/os/heap.hpp"

#include <malloc.h>

namespace sprout::os {

void trim_heap() { ::_heapmin(); }

void keep_large_buffers() {}

}  // namespace sprout::os
