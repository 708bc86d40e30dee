#pragma once

#include "core/error.hpp"
#include "core/os/file.hpp"
#include "core/units.hpp"

namespace sprout {

// Throws, with the bytes needed, unless the folder has this much room.
inline void require_space(const std::string& folder, uint64_t disk) {
  if (const uint64_t room = os::free_space(folder); disk > room) {
    fail(Fault::no_space, "this needs {} of disk space, but {} has {} free; free {} more and run it again",
         format_size(disk), folder, format_size(room), format_size(disk - room));
  }
}

}  // namespace sprout
