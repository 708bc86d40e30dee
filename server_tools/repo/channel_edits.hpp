#pragma once

#include "core/format/channel.hpp"

// What the commands do to a channel's versions, inside ChannelWriter::change.
namespace sprout::ops {

enum class Update { optional, required };

void require_live(const Channel& channel);
// Players take an announced version as live once its time has come, so this makes it so.
void settle(Channel& channel, int64_t now);

// For everyone. Another version than the live one ends a rollout.
void go_live(Channel& channel, const Offer& offer, Update update);
void announce(Channel& channel, const Upcoming& upcoming);
// Starts, raises or resumes a rollout. `share` is out of kEveryone.
void roll_out(Channel& channel, const Offer& offer, uint32_t share);
void give_out(Channel& channel, const std::vector<Hash>& seal_keys);
void halt(Channel& channel);
// Makes `good` live for everyone, and withdraws every other version that the channel names.
void roll_back(Channel& channel, const Offer& good);

}  // namespace sprout::ops
