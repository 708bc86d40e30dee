#pragma once

#include <sys/types.h>

#include <thread>

#include "vfs/content.hpp"
#include "vfs/mount/start_steps.hpp"

namespace sprout::vfs {

// Takes the steps of the publisher's traces and of a game's earlier starts on the mount, ahead of the game, which then
// finds the answers in the kernel's caches. A new mount begins with none, where plain files have theirs from the last
// run. It downloads nothing.
class WarmUp {
 public:
  // The mount must be served for as long as this runs.
  void start(const Content& content, const StartSteps& steps, const std::string& mountpoint);
  void stop() { thread_ = {}; }
  // Whether a request is one of these, and not the game's.
  bool is_own(pid_t caller) const;

 private:
  void run(const std::vector<StartStep>& steps, const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::optional<pid_t> process_;
  std::jthread thread_;
};

}  // namespace sprout::vfs
