#include "vfs/mount/workers_posix.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <cstdlib>

#include "core/os/errno_posix.hpp"

namespace sprout::vfs {
namespace {

constexpr size_t kMaxThreads = 512;

bool watch(int events, int descriptor) {
  epoll_event event{.events = EPOLLIN, .data = {.fd = descriptor}};
  return ::epoll_ctl(events, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

}  // namespace

Workers::Workers(fuse_session* session)
    : session_(session), events_(::epoll_create1(EPOLL_CLOEXEC)), ending_(::eventfd(0, EFD_CLOEXEC)) {
  const int device = fuse_session_fd(session_);
  if (::fcntl(device, F_SETFL, O_NONBLOCK) != 0 || !watch(events_, device) || !watch(events_, ending_)) {
    os::fail_errno("listen to", "/dev/fuse");
  }
  const std::scoped_lock lock(mutex_);
  add_thread();
}

Workers::~Workers() {
  {
    const std::scoped_lock lock(mutex_);
    ended_ = true;
  }
  ::eventfd_write(ending_, 1);
  for (std::thread& thread : threads_) thread.join();
  ::close(events_);
  ::close(ending_);
}

void Workers::wait(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] { return ended_; });
}

void Workers::add_thread() { threads_.emplace_back(&Workers::work, this); }

bool Workers::receive(fuse_buf& request) const {
  while (true) {
    epoll_event event{};
    if (::epoll_wait(events_, &event, 1, -1) <= 0) continue;
    if (event.data.fd == ending_) return false;
    const int size = fuse_session_receive_buf(session_, &request);
    if (size != -EAGAIN && size != -EINTR) return size > 0;
  }
}

void Workers::work() {
  fuse_buf request{};
  while (receive(request)) {
    std::unique_lock lock(mutex_);
    if (++busy_ == threads_.size() && busy_ < kMaxThreads && !ended_) add_thread();
    lock.unlock();
    fuse_session_process_buf(session_, &request);
    lock.lock();
    --busy_;
  }
  std::free(request.mem);
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  changed_.notify_all();
}

}  // namespace sprout::vfs
