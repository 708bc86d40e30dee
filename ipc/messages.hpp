#pragma once

#include "core/format/release.hpp"

// What a client and sproutd say to each other.
namespace sprout::ipc {

// Why bytes are wanted, most urgent first. `foreseen` is what a blocked reader is expected to read next.
enum class Urgency : uint8_t { blocked = 0, foreseen = 1, stand_in = 2, wanted = 3, predicted = 4, fill = 5 };

// Asked for with ties, it stands for the last level that the file has.
inline constexpr size_t kCoarsestLevel = kMaxLevels - 1;

struct Request {
  enum class Kind : uint8_t {
    page = 0,    // fetch `page`, one of the manifest's, for a blocked reader
    range = 1,   // fetch part of one level of the file at `text`
    job = 2,     // run the job that `text` describes in JSON, such as {"job": "update"}
    cancel = 3,  // drop the request with this id
    leave = 4,   // hang up, once the store is closed if no other client is left
    stop = 5,    // end now, failing every client's requests but blocked reads, which start it again
    stay = 6,    // answered only by a stop, so the client stays connected, through restarts too
  };

  uint64_t id = 0;
  Kind kind = Kind::range;
  Hash layout;  // of the release that the client reads, which may no longer be current
  Urgency urgency = Urgency::blocked;
  Priority priority = Priority::normal;
  int16_t precedence = 0;  // higher goes first within the priority
  size_t level = 0;
  Range range;
  LocatedChunk page;
  std::string text;
  bool with_ties = false;  // all of the level and of what is tied to the file; `range` then counts through them all
  bool in_play = false;    // a game asks, so what tends to follow may be fetched too

  bool operator==(const Request&) const = default;
};

struct Reply {
  enum class Kind : uint8_t {
    done = 0,      // the last reply; `text` is a job's result
    failed = 1,    // the last reply; `text` is the message
    progress = 2,  // `done` of `total` bytes of the step named `text`
    note = 3,      // `text` is for the player
  };

  uint64_t id = 0;
  Kind kind = Kind::done;
  Fault fault = Fault::io;
  uint64_t done = 0;
  uint64_t total = 0;
  std::string text;

  static Reply failure(uint64_t id, const Error& error) {
    return {.id = id, .kind = Kind::failed, .fault = error.fault(), .text = error.what()};
  }
  bool operator==(const Reply&) const = default;
};

Bytes encode(const Request& request);
Bytes encode(const Reply& reply);
// Both throw Fault::version for another protocol. A message starts with its protocol and its id in every version.
Request decode_request(ByteView message);
Reply decode_reply(ByteView message);

}  // namespace sprout::ipc
