#pragma once

namespace sprout::os {

// Gives back to the system what the allocator has kept of freed memory.
void trim_heap();

}  // namespace sprout::os
