#include "downloader/plan/offer_choice.hpp"

namespace sprout::downloader {

uint32_t rollout_draw(ByteView secret, const std::string& version) {
  return static_cast<uint32_t>(checksum(std::string(secret) + version) % kEveryone);
}

const Offer& choose_offer(const Channel& channel, const Chooser& chooser) {
  const auto has = [&](const Offer& offer) {
    const ReleaseRef* build = offer.build_for(chooser.platform);
    return build != nullptr && build->release == chooser.installed;
  };
  const auto is_drawn = [&](const Offer& offer, uint32_t share) {
    return offer.build_for(chooser.platform) != nullptr && rollout_draw(chooser.secret, offer.version) < share;
  };
  const bool due = channel.upcoming && channel.upcoming->is_due(chooser.now);
  // Two servers' clocks may differ, so one that has gone live here stays.
  if (const auto& next = channel.upcoming; next && next->live_at != 0) {
    if (has(next->release) || (due && is_drawn(next->release, next->share))) return next->release;
  }
  if (const auto& rollout = channel.rollout) {
    const bool open = !rollout->halted && !due;
    if (has(rollout->release) || (open && is_drawn(rollout->release, rollout->share))) return rollout->release;
    for (const Offer& earlier : rollout->earlier) {
      if (has(earlier)) return earlier;
    }
  }
  if (channel.release.build_for(chooser.platform) == nullptr) {
    fail(Fault::not_found, "version {} on the channel '{}' has no build for {}; ask the game's publisher for one",
         channel.release.version, channel.name, chooser.platform);
  }
  return channel.release;
}

}  // namespace sprout::downloader
