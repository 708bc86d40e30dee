#include "vfs/mount/mount.hpp"

namespace sprout::vfs {

class Mount::Session {};

// NOLINTNEXTLINE(performance-unnecessary-value-param): the other half keeps the options
Mount::Mount(const Content&, MountOptions) {
  fail(Fault::invalid, "mounting needs Linux; on Windows, install this game with 'sprout install --plain'");
}

Mount::~Mount() = default;
void Mount::wait() {}
void Mount::cancel() {}

}  // namespace sprout::vfs
