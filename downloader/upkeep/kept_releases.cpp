#include "downloader/upkeep/kept_releases.hpp"

#include "core/files.hpp"

namespace sprout::downloader {
namespace {

std::set<Hash> layouts_in_use(const InstallState& state) {
  std::set<Hash> layouts;
  for (const auto* held : {&state.current, &state.fallback, &state.switching}) {
    if (*held) layouts.insert((*held)->ref.layout);
  }
  for (const auto* ahead : {&state.incoming, &state.upcoming, &state.live, &state.sealed}) {
    if (*ahead) layouts.insert((*ahead)->layout);
  }
  // Until the current release is complete, the previous one holds its deltas' bases and its stand-ins.
  if (state.previous && !state.current->complete) layouts.insert(state.previous->ref.layout);
  return layouts;
}

// Releases and layouts lie side by side, and only a layout has an index.
bool is_layout(const std::string& path) {
  try {
    return !decode_layout(read_file(path)).index.parts.empty();
  } catch (const Error& error) {
    if (error.fault() != Fault::corrupt) throw;
    return false;
  }
}

}  // namespace

KeptReleases drop_unused_releases(Install& install) {
  const InstallState state = install.state();
  const std::set<Hash> in_use = layouts_in_use(state);
  const std::string folder = install.paths().documents();
  KeptReleases kept;
  std::set<std::string> others;
  for (const std::string& name : os::list(folder)) {
    const std::string path = join(folder, name);
    if (name.size() != 2 * sizeof(Hash) || !is_layout(path)) {
      others.insert(name);
      continue;
    }
    const Hash layout = Hash::from(from_hex(name));
    bool spare = false;
    if (!in_use.contains(layout)) {
      const os::File pin(path, os::Open::read);
      spare = pin.try_lock(os::Lock::exclusive);
      if (spare && !(state.previous && state.previous->ref.layout == layout)) {
        os::remove(path);
        kept.any_dropped = true;
        continue;
      }
    }
    kept.releases.push_back({install.open(layout), spare});
  }
  for (const KeptRelease& held : kept.releases) others.erase(held.release->ref().release.hex());
  for (const std::string& name : others) os::remove(join(folder, name));
  return kept;
}

}  // namespace sprout::downloader
