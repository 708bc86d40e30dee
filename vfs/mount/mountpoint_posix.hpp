#pragma once

#include <sys/types.h>

#include <string>

namespace sprout::vfs {

// A folder that is ready to be mounted on, and is unmounted if this process is killed.
//
// libfuse's auto_unmount is not used: a game inherits the socket on which it waits, so it does nothing while any
// process that the game started lives on.
class Mountpoint {
 public:
  // Clears away a dead mount, and refuses a live one.
  explicit Mountpoint(const std::string& path);
  Mountpoint(const Mountpoint&) = delete;
  Mountpoint& operator=(const Mountpoint&) = delete;
  ~Mountpoint();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  pid_t guard_ = 0;
  int lifeline_ = -1;  // the guard acts when this closes
};

}  // namespace sprout::vfs
