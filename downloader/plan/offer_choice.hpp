#pragma once

#include "core/format/channel.hpp"

namespace sprout::downloader {

// All that decides which of a channel's versions is live for one install.
struct Chooser {
  std::string platform;
  std::optional<Hash> installed;  // its current release
  Bytes secret;                   // random, and never sent anywhere
  int64_t now = 0;
};

// Below kEveryone. It stays the same as a version's share is raised, and is drawn anew for each version.
uint32_t rollout_draw(ByteView secret, const std::string& version);
// Fails if none has a build for the platform.
const Offer& choose_offer(const Channel& channel, const Chooser& chooser);

}  // namespace sprout::downloader
