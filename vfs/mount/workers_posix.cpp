#include "vfs/mount/workers_posix.hpp"

#include <pthread.h>

#include <csignal>
#include <cstdlib>

#include "core/os/priority.hpp"

namespace sprout::vfs {
namespace {

constexpr size_t kMaxThreads = 512;
// Ends a thread's wait for the device. It is otherwise ignored, so a handler takes it from nobody.
constexpr int kInterrupt = SIGURG;
constexpr auto kInterruptAgain = std::chrono::milliseconds(10);

void allow_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) {};
  ::sigaction(kInterrupt, &action, nullptr);
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, kInterrupt);
  ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace

Workers::Workers(fuse_session* session) : session_(session) {
  const std::scoped_lock lock(mutex_);
  add_thread();
}

Workers::~Workers() {
  std::unique_lock lock(mutex_);
  ended_ = true;
  // A signal that comes just before a thread begins to wait is lost.
  do {
    for (std::thread& thread : threads_) ::pthread_kill(thread.native_handle(), kInterrupt);
  } while (!changed_.wait_for(lock, kInterruptAgain, [&] { return finished_ == threads_.size(); }));
  lock.unlock();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::wait(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] { return ended_; });
}

void Workers::add_thread() { threads_.emplace_back(&Workers::work, this); }

// Threads wait in read, where a request wakes just one. With epoll it would wake two.
void Workers::work() {
  allow_interrupts();
  os::take_short_turns();  // a loading game keeps every core busy
  fuse_buf request{};
  std::unique_lock lock(mutex_);
  while (!ended_) {
    lock.unlock();
    const int size = fuse_session_receive_buf(session_, &request);
    lock.lock();
    if (size == -EINTR || size == -EAGAIN) continue;
    if (size <= 0) break;
    if (++busy_ == threads_.size() && busy_ < kMaxThreads && !ended_) add_thread();
    lock.unlock();
    fuse_session_process_buf(session_, &request);
    lock.lock();
    --busy_;
  }
  std::free(request.mem);
  ended_ = true;
  ++finished_;
  changed_.notify_all();
}

}  // namespace sprout::vfs
