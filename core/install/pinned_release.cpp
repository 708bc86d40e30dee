#include "core/install/pinned_release.hpp"

#include <algorithm>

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

bool any_release_pinned(const InstallPaths& paths) {
  return std::ranges::any_of(os::list(paths.documents()), [&](const std::string& name) {
    return !os::File(join(paths.documents(), name), os::Open::read).try_lock(os::Lock::exclusive);
  });
}

std::set<std::string> known_tags(const Release& release, const std::vector<std::string>& typed) {
  for (const std::string& tag : typed) {
    if (release.tags.contains(tag)) continue;
    std::string known;
    for (const auto& [name, size] : release.tags) known.append(known.empty() ? "" : ", ").append(name);
    fail(Fault::invalid, "the game has no tag '{}'; it has {}", tag, known.empty() ? "none" : known);
  }
  return {typed.begin(), typed.end()};
}

const InstalledRelease& current_release(const InstallPaths& paths, const InstallState& state) {
  if (!state.current) {
    fail(Fault::not_found, "{} holds no finished install; run 'sprout install' to make or resume one", paths.root());
  }
  return *state.current;
}

}  // namespace sprout
