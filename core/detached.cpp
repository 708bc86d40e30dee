#include "core/detached.hpp"

#include <future>
#include <thread>

namespace sprout {

// The thread must not end before it is detached. MinGW would give its record to the next thread while the first still
// used it, which corrupts the heap.
void run_detached(std::function<void()> work) {
  std::promise<void> detached;
  std::thread([ready = detached.get_future(), work = std::move(work)] {
    ready.wait();
    work();
  }).detach();
  detached.set_value();
}

}  // namespace sprout
