#pragma once

#include "core/install/pinned_release.hpp"
#include "launcher/game/mounted.hpp"
#include "launcher/session.hpp"

namespace sprout::launcher {

// An install made ready for play: checked for updates, and held on one release.
class Playable {
 public:
  Playable(const InstallPaths& paths, bool update, Audience& audience);

  // Background fill, sharing and the watch for updates. `stopped` is called on `sprout stop`.
  void start_background(std::function<void()> stopped = {});
  void start_sharing() { session_.start({{"job", "share"}}); }
  Session& session() { return session_; }
  const PinnedRelease& pinned() const { return pinned_; }
  // At a folder of the install's own if `mountpoint` is empty.
  Mounted mount(MountUse use, const std::string& mountpoint, const std::string& trace);

 private:
  Json prepare(bool update);

  Session session_;
  std::optional<os::File> play_lock_;  // keeps the real files as they are
  Json prepared_;
  PinnedRelease pinned_;
  std::optional<os::File> play_mark_;
};

}  // namespace sprout::launcher
