#pragma once

#include "core/crypto/signing.hpp"
#include "core/format/channel.hpp"
#include "core/format/install.hpp"

// Whether a channel is to be believed. Expiry is the caller's to judge, as it needs a clock.
namespace sprout {

// Moves `trust` on through those of the grants that are new to it and signed by its root key.
void follow_grants(const std::vector<Grant>& grants, Trust& trust);

// Refuses a channel unless a key that `trust` allows has signed it, it has this name and repo, and it is no older than
// the last one seen. Adds what it learnt to `trust`, which may have changed even when it throws.
Channel open_channel(const Envelope& envelope, const std::string& name, Trust& trust);

// The root key that a channel claims to descend from, for publishers' tools. A player is given it some other way.
PublicKey first_root(const Envelope& envelope, const Channel& channel);

}  // namespace sprout
