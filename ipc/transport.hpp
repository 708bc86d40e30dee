#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

// What each platform provides under the rings: finding sproutd, one block of zeroed shared memory for each client that
// only this user can open, wake-ups both ways, and notice of the other side's death. Nothing here polls, and neither
// side can block the other, whenever it is killed or stopped.
namespace sprout::ipc {

inline constexpr size_t kSharedSize = 1 << 18;

using Deadline = std::optional<Clock::time_point>;

// A client's end.
class Connection {
 public:
  // Null if no sproutd listens for the install whose own folder is `folder`, or if it ends meanwhile.
  static std::unique_ptr<Connection> dial(const std::string& folder, Deadline deadline);
  virtual ~Connection() = default;

  virtual char* memory() = 0;
  // Never blocks. Thread-safe.
  virtual void wake_peer() = 0;
  // Sleeps until a wake-up, interrupt() or the deadline, and may return early; one that came before the call counts.
  // Returns false once sproutd has died or dropped this client. One thread at a time, but any thread.
  virtual bool wait(Deadline deadline) = 0;
  // Thread-safe.
  virtual void interrupt() = 0;
};

// sproutd's end of one client's connection. Destroying it drops the client. For the listener's thread only, and may
// outlive the listener.
class Peer {
 public:
  virtual ~Peer() = default;

  virtual char* memory() = 0;
  // Never blocks.
  virtual void wake() = 0;
};

struct PeerEvent {
  enum class Kind { arrived, woke, left };
  Kind kind;
  uint64_t id;                 // never reused
  std::unique_ptr<Peer> peer;  // of an arrival
};

class Listener {
 public:
  // The caller holds the install's lock, so whatever a dead sproutd left may be replaced.
  static std::unique_ptr<Listener> open(const std::string& folder);
  virtual ~Listener() = default;

  // Sleeps until there are events, interrupt() or the deadline. For the thread that opened it.
  virtual std::vector<PeerEvent> wait(Deadline deadline) = 0;
  // Thread-safe.
  virtual void interrupt() = 0;
};

}  // namespace sprout::ipc
