#include "core/os/heap.hpp"

#include <malloc.h>

namespace sprout::os {

void trim_heap() { ::_heapmin(); }

}  // namespace sprout::os
