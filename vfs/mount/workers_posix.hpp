#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "vfs/mount/fuse_posix.hpp"

namespace sprout::vfs {

// The threads that answer a session's requests. One is always spare, so reads that wait never hold up those that hit.
// Unlike libfuse's own loop, it can be ended from any thread while files are still open.
class Workers {
 public:
  explicit Workers(fuse_session* session);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  // Lets the requests in hand finish.
  ~Workers();

  // Returns once the kernel has ended the session, or `stop` is requested.
  void wait(const std::stop_token& stop);

 private:
  void work();
  void add_thread();

  fuse_session* session_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::thread> threads_;
  size_t busy_ = 0;
  size_t finished_ = 0;
  bool ended_ = false;
};

}  // namespace sprout::vfs
