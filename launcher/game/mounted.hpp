#pragma once

#include "core/format/install.hpp"
#include "core/os/file.hpp"
#include "launcher/audience.hpp"
#include "vfs/mount/mount.hpp"

namespace sprout::launcher {

// A mount with the content that it shows.
struct Mounted {
  std::optional<os::File> claim;  // on a mountpoint of the install's own
  std::unique_ptr<vfs::Content> content;
  std::unique_ptr<vfs::Mount> mount;
  std::string folder;
};

enum class MountUse { play, other };

// Mounts `content`, recording its use if there is a trace.
Mounted mount_content(std::unique_ptr<vfs::Content> content, vfs::MountOptions options, const std::string& trace,
                      Audience& audience);

// The same for one of an install's releases, at a folder of the install's own if `mountpoint` is empty.
Mounted mount_install(const InstallPaths& paths, const Hash& layout, MountUse use, const std::string& mountpoint,
                      const std::string& trace, Audience& audience);

}  // namespace sprout::launcher
