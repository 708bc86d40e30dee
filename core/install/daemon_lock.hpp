#pragma once

#include <chrono>
#include <thread>

#include "core/os/file.hpp"

namespace sprout {

// Takes InstallPaths::daemon_lock, allowing for a sproutd that is a moment from ending. False if one is running.
inline bool take_daemon_lock(const os::File& lock) {
  using namespace std::chrono_literals;
  for (const auto limit = std::chrono::steady_clock::now() + 250ms; !lock.try_lock(os::Lock::exclusive);) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

}  // namespace sprout
