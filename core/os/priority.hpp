#pragma once

// A thread's share of the machine. None can fail: at worst nothing changes.
namespace sprout::os {

enum class DiskPriority { normal, low };

// For good, as Linux lets no ordinary user raise it again. Such a thread must take no lock that others wait for.
void lower_thread_priority();
// For a thread that others wait on briefly: when woken, it goes before busy ones. Its share stays the same.
void take_short_turns();
// Of the calling thread. On Windows its CPU priority follows.
void set_disk_priority(DiskPriority priority);

}  // namespace sprout::os
