#pragma once

#include <atomic>

#include "vfs/mount/fuse_posix.hpp"
#include "vfs/mount/patience.hpp"

namespace sprout::vfs {

// Ends the waits for one of the kernel's requests when the mount is cancelled or the process that asked is killed.
// It must be gone before the request is answered.
class Request {
 public:
  Request(fuse_req_t request, const std::stop_token& cancel);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request();

  const Caller& caller() const { return caller_; }

 private:
  static void on_interrupt(fuse_req_t request, void* self);
  bool is_dying() const;

  fuse_req_t request_;
  std::atomic<bool> interrupted_ = false;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> on_cancel_;
  Caller caller_;
};

}  // namespace sprout::vfs
