#include "core/install/pinned_release.hpp"

#include "core/files.hpp"

namespace sprout {

PinnedRelease::PinnedRelease(const InstallPaths& paths, const Hash& layout)
    : lock_(paths.document(layout), os::Open::read) {
  // Read after locking: sproutd removes a layout only under its exclusive lock, and before the chunks.
  lock_.lock(os::Lock::shared);
  layout_ = decode_layout(read_file(paths.document(layout)));
  release_ = decode_release(read_file(paths.document(layout_.release)));
  ref_ = {release_.version, layout_.release, layout};
}

const InstalledRelease& current_release(const InstallPaths& paths, const InstallState& state) {
  if (!state.current) {
    fail(Fault::not_found, "{} holds no finished install; run 'sprout install' to make or resume one", paths.root());
  }
  return *state.current;
}

}  // namespace sprout
