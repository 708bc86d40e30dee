#pragma once

#include <atomic>

#include "vfs/mount/fuse_posix.hpp"
#include "vfs/mount/overlay_posix.hpp"
#include "vfs/mount/warm_up_posix.hpp"

namespace sprout::vfs {

// What the operations work on: the user data of their FUSE session.
struct Served {
  Served(const Content& content, const MountOptions& options);

  Patience patience;
  Overlay overlay;
  StartSteps steps;
  WarmUp warm_up;
  std::stop_source cancel;
  fuse_session* session = nullptr;
  // Whether the kernel is given more than a game asks for, to save round trips. That would inflate a trace, or miss.
  bool eager;
  std::atomic<bool> kernel_reads_ahead = false;
};

// Translates between the kernel's requests and the Overlay.
const fuse_lowlevel_ops& operations();

}  // namespace sprout::vfs
