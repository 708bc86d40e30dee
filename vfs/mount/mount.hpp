#pragma once

#include <functional>
#include <memory>
#include <string>

#include "vfs/content.hpp"

namespace sprout::vfs {

struct MountOptions {
  std::string mountpoint;     // made if missing
  std::string player_folder;  // holds what the game writes beside its data; made at the first write
  std::string state_file;     // remembers, across runs, which stand-ins a game has seen; empty for none
  std::string steps_file;     // remembers what the game does as it starts, to do it ahead of the game; empty for none
  Clock::duration outage_limit = std::chrono::minutes(10);  // how long a read waits for the network to come back
  bool stand_ins = true;
  bool recording = false;  // keeps the kernel from reading far ahead, which would inflate a trace
  // Takes a sentence for the player, on any thread, one call at a time.
  std::function<void(const std::string&)> tell;
  Clock::duration hold = std::chrono::seconds(2);  // how long after its last use a path keeps its stand-in
};

// Shows a Content as a folder, for a game that does not link libsprout. It is served by threads of its own from the
// moment the constructor returns, and goes away if this process is killed. `content` must outlive it.
class Mount {
 public:
  Mount(const Content& content, const MountOptions& options);
  Mount(const Mount&) = delete;
  Mount& operator=(const Mount&) = delete;
  // Cancels, and unmounts.
  ~Mount();

  // The mountpoint as an absolute path, which cannot be worked out beforehand if a dead mount lies on it.
  std::string folder() const;
  // Returns once the folder is unmounted from outside, or cancel() is called.
  void wait();
  // Fails every read that waits for a download, now or later. Thread-safe.
  void cancel();

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace sprout::vfs
