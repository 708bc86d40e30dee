#pragma once

namespace sprout::os {

// Gives back to the system what the allocator has kept of freed memory.
void trim_heap();
// Has the allocator keep freed buffers of megabytes, as getting each from the system again costs more than using it.
void keep_large_buffers();

}  // namespace sprout::os
