#pragma once

#include "server_tools/repo/channels.hpp"

// Every signed state of a channel is kept, as it was served, under history/CHANNEL/.
namespace sprout::ops {

// Orders a channel's states: the number of its newest grant, then its sequence number.
using Place = std::pair<uint64_t, uint64_t>;
Place place_of(const Channel& channel);

// Empty if there is no object, or it is not a sound state of that channel.
std::optional<SignedChannel> open_if_sound(const std::optional<Bytes>& object, const std::string& name);

// Does nothing with an object that is not sound.
void add_to_history(Repo& repo, const std::string& name, const Bytes& object);
// Visits the sound states that come after `after`, newest first, while `visit` returns true.
void each_in_history(const Repo& repo, const std::string& name, std::optional<Place> after,
                     const std::function<bool(SignedChannel)>& visit);

}  // namespace sprout::ops
