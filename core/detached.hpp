#pragma once

#include <functional>

namespace sprout {

// Runs `work`, which must not throw, on a thread that nobody waits for. Use it in place of std::thread::detach.
void run_detached(std::function<void()> work);

}  // namespace sprout
