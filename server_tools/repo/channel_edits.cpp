#include "server_tools/repo/channel_edits.hpp"

#include <algorithm>

namespace sprout::ops {
namespace {

constexpr size_t kMaxWithdrawn = 20;
constexpr size_t kMaxSealKeys = 6;

// A version has one role on a channel, so it leaves the others when it takes one.
void make_way(Channel& channel, const std::string& version) {
  std::erase(channel.withdrawn, version);
  if (channel.upcoming && channel.upcoming->release.version == version) channel.upcoming.reset();
  if (!channel.rollout) return;
  std::erase_if(channel.rollout->earlier, [&](const Offer& offer) { return offer.version == version; });
}

void require_other_than_live(const Channel& channel, const std::string& version) {
  require_live(channel);
  if (channel.release.version == version) {
    fail(Fault::invalid, "{} is live on '{}' already; name another version", version, channel.name);
  }
}

}  // namespace

void require_live(const Channel& channel) {
  if (channel.release.version.empty()) {
    fail(Fault::invalid, "the channel '{}' has no live release yet; publish or promote one to it first", channel.name);
  }
}

void settle(Channel& channel, int64_t now) {
  if (!channel.upcoming || !channel.upcoming->is_due(now)) return;
  const Upcoming due = *channel.upcoming;
  roll_out(channel, due.release, due.share);
}

void go_live(Channel& channel, const Offer& offer, Update update) {
  if (offer.version != channel.release.version) channel.rollout.reset();
  channel.release = offer;
  make_way(channel, offer.version);
  if (update == Update::required) channel.required_sequence = channel.sequence;
}

void announce(Channel& channel, const Upcoming& upcoming) {
  require_other_than_live(channel, upcoming.release.version);
  channel.upcoming = upcoming;
}

void roll_out(Channel& channel, const Offer& offer, uint32_t share) {
  if (share == kEveryone) return go_live(channel, offer, Update::optional);
  require_other_than_live(channel, offer.version);
  Rollout next{offer, share};
  if (channel.rollout) {
    next.earlier = channel.rollout->earlier;
    next.earlier.push_back(channel.rollout->release);
  }
  channel.rollout = std::move(next);
  make_way(channel, offer.version);
}

void give_out(Channel& channel, const std::vector<Hash>& seal_keys) {
  for (const Hash& key : seal_keys) {
    std::erase(channel.seal_keys, key);
    channel.seal_keys.insert(channel.seal_keys.begin(), key);
  }
  channel.seal_keys.resize(std::min(channel.seal_keys.size(), kMaxSealKeys));
}

void halt(Channel& channel) {
  if (!channel.rollout) {
    fail(Fault::invalid, "the channel '{}' has no rollout to halt; 'sprout-ops rollback' takes a version back",
         channel.name);
  }
  channel.rollout->halted = true;
}

void roll_back(Channel& channel, const Offer& good) {
  for (const Offer* bad : offers(channel)) {
    std::erase(channel.withdrawn, bad->version);
    channel.withdrawn.push_back(bad->version);
  }
  channel.upcoming.reset();
  channel.rollout.reset();
  go_live(channel, good, Update::optional);
  while (channel.withdrawn.size() > kMaxWithdrawn) channel.withdrawn.erase(channel.withdrawn.begin());
}

}  // namespace sprout::ops
