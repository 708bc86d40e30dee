#pragma once

#include "core/format/delivery.hpp"
#include "core/format/keys.hpp"
#include "core/format/programs_ref.hpp"
#include "core/format/release.hpp"
#include "core/format/servers.hpp"

namespace sprout {

// A version as a channel names it.
struct Offer {
  std::string version;
  std::vector<ReleaseRef> builds;  // one that serves every platform, or one for each
  std::optional<Hash> notes;

  // Null if it has none for that os::platform().
  const ReleaseRef* build_for(std::string_view platform) const;
  bool is_sealed() const;
  bool operator==(const Offer&) const = default;
};

inline constexpr uint32_t kEveryone = 10'000;

// A version that is announced, and may be downloaded before it is live.
struct Upcoming {
  Offer release;
  int64_t live_at = 0;         // seconds since 1970; 0 while no time is set
  uint32_t share = kEveryone;  // of the rollout that starts then

  // A sealed one waits for its key, whatever the time.
  bool is_due(int64_t now) const { return live_at != 0 && live_at <= now && !release.is_sealed(); }
};

// A version that is live for a share of the installs. An install that has it keeps it.
struct Rollout {
  Offer release;
  uint32_t share = 0;          // out of kEveryone
  bool halted = false;         // no more installs take it
  std::vector<Offer> earlier;  // rollouts that this one replaced, whose installs stay until they are chosen
};

// The signed pointer to a release. A new field needs a line here, and its name in channel.cpp; every change of a
// channel carries it forward.
struct Channel {
  std::string repo;
  std::string name;
  uint64_t sequence = 0;
  int64_t issued = 0;  // seconds since 1970
  int64_t expires = 0;
  int64_t lifetime = int64_t{365} * 24 * 3600;  // from each change until it expires
  std::string change;                           // what made this state, for the history
  std::vector<Grant> grants;                    // lead from the first root key to the keys that may sign this
  Offer release;
  uint64_t required_sequence = 0;  // an install that took its release before this number must update to play
  std::optional<Upcoming> upcoming;
  std::optional<Rollout> rollout;
  std::vector<std::string> withdrawn;           // versions that were rolled back, whose installs must update to play
  std::vector<Hash> seal_keys;                  // of the last few versions that were sealed
  std::map<std::string, ProgramsRef> programs;  // by platform: what launchers update themselves to
  std::vector<GameServer> servers;
  Delivery delivery;
};

// The live version, then those in a rollout, then the announced one.
std::vector<Offer*> offers(Channel& channel);
// Every build of every one of those.
std::vector<ReleaseRef> named_releases(const Channel& channel);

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
