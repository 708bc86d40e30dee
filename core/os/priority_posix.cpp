#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

#include "core/os/priority.hpp"

namespace sprout::os {

void lower_thread_priority() {
  constexpr int kNicest = 19;
  ::setpriority(PRIO_PROCESS, static_cast<id_t>(::gettid()), kNicest);
}

// Linux heeds this from 6.12 on.
void take_short_turns() {
  struct {  // sched_attr, whose header clashes with the C library's
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
  } attributes{};
  if (::syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  attributes.runtime = 100'000;  // nanoseconds, the least allowed
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

// Not the idle class, which a busy disk would never serve.
void set_disk_priority(DiskPriority priority) {
  // linux/ioprio.h is not always valid C++.
  constexpr int kOneThread = 1;
  constexpr int kLowest = 2 << 13 | 7;  // of the best-effort class
  ::syscall(SYS_ioprio_set, kOneThread, 0, priority == DiskPriority::low ? kLowest : 0);
}

}  // namespace sprout::os
