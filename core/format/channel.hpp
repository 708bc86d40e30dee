#pragma once

#include "core/format/release.hpp"
#include "core/format/servers.hpp"

namespace sprout {

// A release that is announced, and may be downloaded before it is live.
struct Upcoming {
  ReleaseRef release;
  int64_t live_at = 0;  // seconds since 1970; 0 while no time is set
};

// The signed pointer to a release: the only object in a repo that changes.
struct Channel {
  std::string repo;
  std::string name;
  uint64_t sequence = 0;
  int64_t issued = 0;  // seconds since 1970
  int64_t expires = 0;
  ReleaseRef release;
  uint64_t required_sequence = 0;  // an install that took its release before this number must update to play
  std::optional<Upcoming> upcoming;
  std::vector<GameServer> servers;
};

// A document as it is served: a line with the signer's key, a line with the signature, then the signed text.
struct Envelope {
  Digest<32> key;
  Bytes signature;
  Bytes text;
};

Bytes encode(const Channel& channel);
Channel decode_channel(ByteView text);
Bytes encode(const Envelope& envelope);
Envelope decode_envelope(ByteView bytes, std::string_view what);

}  // namespace sprout
