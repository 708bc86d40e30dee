#include <windows.h>

#include "core/os/priority.hpp"

namespace sprout::os {

void lower_thread_priority() { ::SetThreadPriority(::GetCurrentThread(), THREAD_PRIORITY_LOWEST); }

// Windows favours a woken thread by itself.
void take_short_turns() {}

void set_disk_priority(DiskPriority priority) {
  ::SetThreadPriority(::GetCurrentThread(),
                      priority == DiskPriority::low ? THREAD_MODE_BACKGROUND_BEGIN : THREAD_MODE_BACKGROUND_END);
}

}  // namespace sprout::os
