#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/format/chunk.hpp"
#include "core/net/batching.hpp"
#include "downloader/schedule/gauge.hpp"
#include "ipc/messages.hpp"

// Decides what is downloaded when. Pure logic: no I/O, no threads, and the caller gives the time.
namespace sprout::downloader {

using ipc::Urgency;
using WantId = uint64_t;
using TransferId = uint64_t;

// Lower goes first.
struct Rank {
  Urgency urgency = Urgency::fill;
  Priority priority = Priority::normal;
  int16_t precedence = 0;  // higher goes first among equal ranks, and interrupts nothing

  auto operator<=>(const Rank& other) const {
    return std::tie(urgency, priority) <=> std::tie(other.urgency, other.priority);
  }
  bool operator==(const Rank& other) const { return std::is_eq(*this <=> other); }
};

// One range request, for pieces (chunks or deltas) that ascend in one pack with only small gaps between them.
struct Transfer {
  TransferId id = 0;
  bool urgent = false;
  WantId want = 0;  // the one that it was started for
  std::vector<Location> pieces;
  uint64_t batch = 0;  // unless 0, shared by those that may travel on one connection
};

// A piece that has not landed.
struct Queued {
  Location piece;
  Rank rank;
  uint64_t left = 0;  // bytes
};

struct Decisions {
  std::vector<TransferId> abort;
  std::vector<Transfer> start;
  std::optional<Clock::time_point> wake;  // when to decide again if nothing else happens
};

class Scheduler {
 public:
  // Ids ascend with time. The pieces are fetched in the given order; any that others want too are fetched once.
  void want(WantId id, Rank rank, std::vector<Location> pieces, Clock::time_point now);
  void cancel(WantId id);
  Decisions decide(Clock::time_point now);

  // What the transfers report.
  void received(TransferId id, uint64_t bytes, Clock::time_point now);
  // The piece is whole. Returns the wants that it was for.
  std::vector<WantId> landed(const Location& piece, Clock::time_point now);
  // Pieces that did not land are queued again. Returns the wants of the first of them.
  std::vector<WantId> ended(TransferId id);
  // What the host that served the last transfer can do.
  void host_can(net::Batching batching) { batching_ = batching; }
  // Starts nothing before this time.
  void pause_until(Clock::time_point time) { paused_until_ = time; }

  // The pieces of this rank or a better one, each once, in the order of their turns.
  std::vector<Queued> queue(Rank worst) const;
  std::vector<WantId> wants_of(const Location& piece) const;
  uint64_t queued_bytes() const { return queued_bytes_; }
  uint64_t rate() const { return gauge_.bytes_in(Seconds(1)); }

 private:
  struct Piece {
    std::vector<WantId> wants;
    TransferId transfer = 0;
  };
  struct Want {
    Rank rank;
    int64_t turn = 0;  // within its rank
    std::vector<Location> pieces;
    size_t remaining = 0;
    size_t first_open = 0;    // those before it have landed
    size_t first_queued = 0;  // those before it have landed or are on their way
    Clock::time_point served;
    uint64_t left = 0;     // bytes
    uint64_t size = 0;     // bytes, at first
    size_t stretches = 0;  // of pieces that lie together, at first
  };
  struct Running {
    Transfer transfer;
    Rank rank;
    int64_t turn = 0;
    uint64_t remaining = 0;
    bool owed = false;                       // the turn of a want that waited too long, which nothing interrupts
    std::optional<Clock::time_point> asked;  // until its first byte
    bool alone = false;                      // nothing else was running then
  };
  using Pieces = std::map<Location, Piece>;
  using Order = std::tuple<Rank, int64_t, WantId>;

  void forget(WantId id);
  void release(TransferId id);
  std::optional<Rank> best_rank(const Piece& piece) const;
  bool holds_better_piece(const Running& running) const;
  Pieces::iterator next_queued(WantId id);
  std::vector<Location> merge_around(Pieces::iterator first, WantId id, uint64_t limit);
  void extend_into_asked(std::vector<Location>& run) const;
  bool is_scattered(const Want& want) const;
  void extend_through_holes(std::vector<Location>& run, WantId id, uint64_t limit) const;
  uint64_t launch(Transfer transfer, bool owed, Clock::time_point now, Decisions& decisions);
  bool start(WantId id, bool owed, Clock::time_point now, Decisions& decisions);
  void give_way(Decisions& decisions);
  void start_urgent(Clock::time_point now, Decisions& decisions);
  void start_background(Clock::time_point now, Decisions& decisions);
  void start_owed(Clock::time_point now, Decisions& decisions);
  uint64_t remaining_bytes(bool urgent) const;
  size_t running_count(bool urgent) const;
  bool has_blocked_read() const;
  bool has_unforeseen_read() const;

  Pieces pieces_;
  std::map<WantId, Want> wants_;
  std::set<Order> order_;
  std::map<TransferId, Running> running_;
  Gauge gauge_;
  net::Batching batching_ = net::Batching::none;
  TransferId last_transfer_ = 0;
  uint64_t queued_bytes_ = 0;
  uint64_t blocked_bytes_ = 0;
  bool wants_changed_ = false;
  Clock::time_point quiet_until_;
  Clock::time_point next_owed_turn_;
  Clock::time_point paused_until_;
};

}  // namespace sprout::downloader
