#include "vfs/mount/mount.hpp"

namespace sprout::vfs {

class Mount::Session {};

Mount::Mount(const Content&, const MountOptions&) {
  fail(Fault::invalid, "mounting needs Linux; on Windows, install this game with 'sprout install --plain'");
}

Mount::~Mount() = default;
std::string Mount::folder() const { return {}; }
void Mount::wait() {}
void Mount::cancel() {}

}  // namespace sprout::vfs
