#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <set>

#include "core/net/torrent/swarm.hpp"
#include "core/units.hpp"

// What a swarm knows of its peers, apart from libtorrent.
namespace sprout::net {

// What peers tell each other about a pack, in an extension message.
struct Intent {
  static constexpr size_t kMaxClaims = 100;

  bool active = false;  // it is downloading the pack
  std::vector<Pieces> claims;

  bool operator==(const Intent&) const = default;
};

Bytes encode(const Intent& intent);
Intent decode_intent(ByteView message);

// One connection. Its functions are for the network's thread, without the roster's lock.
struct Link {
  std::string address;
  uint16_t port = 0;  // where it listens, once known
  bool lan = false;
  bool outgoing = false;
  uint64_t id = 0;  // 0 until it is told, which other BitTorrent clients never do
  std::vector<bool> has;
  bool choking = false;  // it has been asked for pieces, and serves others first
  std::optional<Intent> intent;
  std::function<void(const Intent&)> tell;
  std::function<void()> close;
};

// Spaces out the calls to a peer that does not answer, or does not stay.
class Redial {
 public:
  bool is_due(Clock::time_point now) const { return now >= due_; }
  void called(Clock::time_point now);

 private:
  Clock::time_point due_;
  Clock::duration pause_{};
};

// One pack's torrent and its peers.
struct Crowd {
  std::shared_ptr<const Torrent> torrent;
  std::vector<bool> held;
  bool spoilt = false;
  bool beacon = false;
  Intent own;
  std::vector<uint32_t> wanted;  // ascending
  Clock::time_point activated;
  Clock::time_point pursued;
  bool dial_pending = false;
  std::list<std::shared_ptr<Link>> links;
  std::map<std::pair<std::string, uint16_t>, Redial> seed_calls;  // the network thread's own

  Survey survey(uint64_t own_id, Pieces pieces, Clock::time_point now) const;
  // Two peers may call each other at once. Returns the link that both would close, now that `newer` has its id.
  std::shared_ptr<Link> duplicate_of(const std::shared_ptr<Link>& newer, uint64_t own_id) const;
};

// What the parts of a swarm share. `mutex` guards all that changes in it and in its crowds. Links change only on the
// network's thread, which may read them freely.
struct Roster {
  uint64_t id = 0;
  mutable std::mutex mutex;
  uint16_t port = 0;
  bool make_way = false;
  uint64_t download_cap = 0;    // bytes a second from beyond the LAN, or 0 for any
  uint32_t capped_senders = 0;  // the connections that are sharing it
  std::map<PackId, std::shared_ptr<Crowd>> crowds;
  PeerFigures traffic;
  std::set<std::string> liars;

  // Null if the pack is not joined.
  std::shared_ptr<Crowd> find(const PackId& pack) const;
  std::vector<std::shared_ptr<Crowd>> all() const;
  PeerFigures figures() const;
};

}  // namespace sprout::net
