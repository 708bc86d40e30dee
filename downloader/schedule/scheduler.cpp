#include "downloader/schedule/scheduler.hpp"

#include <algorithm>
#include <deque>

#include "downloader/schedule/holes.hpp"

namespace sprout::downloader {
namespace {

using namespace std::chrono_literals;

constexpr size_t kUrgentTransfers = 6;
constexpr size_t kFirstTransfers = 6;  // as many as a browser opens on any line
constexpr int kTransfersOfOneRead = 2;
constexpr size_t kBatchRanges = 64;
constexpr uint64_t kMaxGap = 4'000;           // cheaper to download than to ask around
constexpr uint64_t kNeighbourBytes = 32'000;  // of other wants, that ride along on each side
constexpr uint64_t kLeastTrail = 8'000;
constexpr uint64_t kTrailTrips = 4;  // round trips' worth of bytes, so that four fifths of the line is used
constexpr uint64_t kMinSlice = 128'000;
constexpr uint64_t kLongStretch = 1'000'000;  // beside which a host's price for a request is 1% of the bill
constexpr uint64_t kUnnoticedTransfers = 4;
constexpr auto kUnnoticed = 30ms;               // a delay not worth a connection
constexpr auto kQuiet = 100ms;                  // after a blocked read, as a loading game soon asks for the next
constexpr auto kRideAlong = 200ms;              // what other wants' pieces, or a hole, may delay a transfer by
constexpr auto kPatience = 20s;                 // after which a passed-over want gets a piece
constexpr uint64_t kPatienceBytes = 2'000'000;  // or once others have had this much, on a fast line

bool is_blocked(Rank rank) { return rank.urgency == Urgency::blocked; }
bool is_foreseen(Rank rank) { return rank.urgency == Urgency::foreseen; }
bool is_asked_for(Rank rank) { return !is_blocked(rank) && rank.urgency <= Urgency::wanted; }

bool are_near(const Location& before, const Location& after) {
  return before.pack == after.pack && after.offset >= before.end() && after.offset - before.end() <= kMaxGap;
}

size_t count_stretches(std::vector<Location> pieces) {
  std::ranges::sort(pieces);
  size_t stretches = 1;
  for (size_t i = 1; i < pieces.size(); ++i) stretches += are_near(pieces[i - 1], pieces[i]) ? 0 : 1;
  return stretches;
}

// A short blocked read goes before a long one. What a game asked for last is nearest to what it shows now.
int64_t turn_of(WantId id, Rank rank, size_t pieces) {
  if (is_blocked(rank)) return static_cast<int64_t>(pieces);
  constexpr int64_t kAboveAnyId = int64_t{1} << 47;
  return static_cast<int64_t>(id) * (is_asked_for(rank) ? -1 : 1) - rank.precedence * kAboveAnyId;
}

}  // namespace

void Scheduler::want(WantId id, Rank rank, std::vector<Location> pieces, Clock::time_point now) {
  Want want{.rank = rank, .turn = turn_of(id, rank, pieces.size()), .served = now};
  want.pieces = std::move(pieces);
  auto next = pieces_.end();  // pieces mostly ascend, which spares the search
  for (const Location& location : want.pieces) {
    const size_t before = pieces_.size();
    const auto piece = pieces_.try_emplace(next, location);
    const bool added = pieces_.size() > before;
    next = std::next(piece);
    if (added) queued_bytes_ += location.wire_size;
    if (!added && !piece->second.wants.empty() && piece->second.wants.back() == id) continue;
    piece->second.wants.push_back(id);
    if (is_blocked(rank)) blocked_bytes_ += location.wire_size;
    ++want.remaining;
    want.size += location.wire_size;
  }
  if (want.remaining == 0) return;
  want.left = want.size;
  want.stretches = count_stretches(want.pieces);
  order_.emplace(rank, want.turn, id);
  wants_.emplace(id, std::move(want));
  wants_changed_ = true;
}

void Scheduler::forget(WantId id) {
  const auto node = wants_.extract(id);
  order_.erase({node.mapped().rank, node.mapped().turn, id});
}

void Scheduler::cancel(WantId id) {
  const auto want = wants_.find(id);
  if (want == wants_.end()) return;
  for (const Location& location : want->second.pieces) {
    const auto piece = pieces_.find(location);
    if (piece == pieces_.end() || std::erase(piece->second.wants, id) == 0) continue;
    if (is_blocked(want->second.rank)) blocked_bytes_ -= location.wire_size;
    if (!piece->second.wants.empty()) continue;
    queued_bytes_ -= location.wire_size;
    pieces_.erase(piece);
  }
  forget(id);
  wants_changed_ = true;
}

void Scheduler::received(TransferId id, uint64_t bytes, Clock::time_point now) {
  if (const auto found = running_.find(id); found != running_.end()) {
    Running& running = found->second;
    running.remaining -= std::min(running.remaining, bytes);
    if (const auto asked = std::exchange(running.asked, std::nullopt)) gauge_.answered(now - *asked, running.alone);
  }
  gauge_.received(bytes, now);
}

std::vector<WantId> Scheduler::landed(const Location& piece, Clock::time_point now) {
  auto node = pieces_.extract(piece);
  if (!node) return {};
  queued_bytes_ -= piece.wire_size;
  for (const WantId id : node.mapped().wants) {
    Want& want = wants_.at(id);
    want.served = now;
    want.left -= piece.wire_size;
    if (is_blocked(want.rank)) {
      blocked_bytes_ -= piece.wire_size;
      quiet_until_ = now + kQuiet;
    }
    if (--want.remaining == 0) forget(id);
  }
  return std::move(node.mapped().wants);
}

void Scheduler::release(TransferId id) {
  const auto node = running_.extract(id);
  for (const Location& location : node.mapped().transfer.pieces) {
    const auto piece = pieces_.find(location);
    if (piece == pieces_.end() || piece->second.transfer != id) continue;
    piece->second.transfer = 0;
    for (const WantId want : piece->second.wants) wants_.at(want).first_queued = wants_.at(want).first_open;
  }
}

std::vector<WantId> Scheduler::wants_of(const Location& piece) const {
  const auto found = pieces_.find(piece);
  return found != pieces_.end() ? found->second.wants : std::vector<WantId>();
}

std::vector<WantId> Scheduler::ended(TransferId id) {
  const auto running = running_.find(id);
  if (running == running_.end()) return {};
  const std::vector<Location>& sent = running->second.transfer.pieces;
  const auto open = std::ranges::find_if(sent, [&](const Location& piece) { return pieces_.contains(piece); });
  std::vector<WantId> waiting = open != sent.end() ? pieces_.at(*open).wants : std::vector<WantId>();
  release(id);
  return waiting;
}

std::optional<Rank> Scheduler::best_rank(const Piece& piece) const {
  std::optional<Rank> best;
  for (const WantId id : piece.wants) best = std::min(best.value_or(wants_.at(id).rank), wants_.at(id).rank);
  return best;
}

// A long transfer may reach a piece that has become urgent only minutes from now.
bool Scheduler::holds_better_piece(const Running& running) const {
  for (const auto& [rank, turn, id] : order_) {
    const bool shorter_read = is_blocked(rank) && turn < running.turn && running.remaining > kMinSlice;
    if (rank >= running.rank && !shorter_read) return false;
    for (const Location& location : wants_.at(id).pieces) {
      const auto piece = pieces_.find(location);
      if (piece != pieces_.end() && piece->second.transfer == running.transfer.id) return true;
    }
  }
  return false;
}

Scheduler::Pieces::iterator Scheduler::next_queued(WantId id) {
  Want& want = wants_.at(id);
  for (size_t& i = want.first_queued; i < want.pieces.size(); ++i) {
    const auto piece = pieces_.find(want.pieces[i]);
    if (piece == pieces_.end() && i == want.first_open) ++want.first_open;
    if (piece != pieces_.end() && piece->second.transfer == 0) return piece;
  }
  return pieces_.end();
}

std::vector<Location> Scheduler::merge_around(Pieces::iterator first, WantId id, uint64_t limit) {
  const Rank rank = wants_.at(id).rank;
  const uint64_t allowance = std::min(limit, std::max(kNeighbourBytes, gauge_.bytes_in(kRideAlong)));
  uint64_t borrowed = 0;
  const auto joins = [&](const Pieces::value_type& piece, bool ahead) {
    if (piece.second.transfer != 0) return false;
    if (ahead && std::ranges::count(piece.second.wants, id) > 0) return true;
    const auto keeps_up = [&](WantId other) { return wants_.at(other).rank.precedence >= rank.precedence; };
    // One that is meant to wait rides along only where it costs less than its own request would.
    const uint64_t most = std::ranges::any_of(piece.second.wants, keeps_up) ? allowance : gauge_.bytes_in(kUnnoticed);
    return best_rank(piece.second) <= rank && (borrowed += piece.first.wire_size) <= most;
  };
  std::deque<Location> run = {first->first};
  for (auto next = std::next(first); next != pieces_.end() && are_near(run.back(), next->first) &&
                                     next->first.end() - run.front().offset <= limit && joins(*next, true);
       ++next) {
    run.push_back(next->first);
  }
  borrowed = 0;
  // What lies before would come first, which a blocked read must not wait for.
  while (!is_blocked(rank) && first != pieces_.begin() && are_near((--first)->first, run.front()) &&
         joins(*first, false)) {
    run.push_front(first->first);
  }
  return {run.begin(), run.end()};
}

// A game that reads what it has just prefetched would else pay a round trip for each piece, as every blocked read
// stops the prefetch. What follows a read in its own request cannot delay it.
void Scheduler::extend_into_asked(std::vector<Location>& run) const {
  if (run.back().end() - run.front().offset < blocked_bytes_) return;  // it would delay other reads
  const uint64_t most = std::max({kLeastTrail, gauge_.bytes_in(kRideAlong), kTrailTrips * gauge_.capacity()});
  const uint64_t end = run.back().end() + most;
  for (auto next = pieces_.upper_bound(run.back()); next != pieces_.end(); ++next) {
    const auto& [at, piece] = *next;
    if (!are_near(run.back(), at) || at.end() > end || piece.transfer != 0) return;
    if (!is_asked_for(best_rank(piece).value_or(Rank()))) return;
    run.push_back(at);
  }
}

// Whether a request for each stretch would cost something: time, as the stretches are too many to ask for at once and
// too short to fill the line, or else money. If not, holes are never worth their bytes.
bool Scheduler::is_scattered(const Want& want) const {
  return want.stretches > Gauge::kMaxConnections &&
         want.size / want.stretches < std::max(kLongStretch, gauge_.window() / Gauge::kMaxConnections);
}

void Scheduler::extend_through_holes(std::vector<Location>& run, WantId id, uint64_t limit) const {
  const uint64_t widest = std::max(kMaxGap, gauge_.bytes_in(kRideAlong));  // on a slow line a request is cheaper
  size_t kept = run.size();
  uint64_t skipped = 0;
  for (auto next = pieces_.upper_bound(run.back()); next != pieces_.end(); ++next) {
    const auto& [at, piece] = *next;
    if (at.pack != run.back().pack || at.offset < run.back().end() || at.offset - run.back().end() > widest) break;
    skipped += at.offset - run.back().end();
    if (piece.transfer != 0 || std::ranges::count(piece.wants, id) == 0) break;
    if (!worth_reading_through(skipped, kMaxPackSize / 2) || at.end() - run.front().offset > limit) break;
    run.push_back(at);
    if (worth_reading_through(skipped, at.end() - run.front().offset - skipped)) kept = run.size();
  }
  run.resize(kept);
}

// Returns its size.
uint64_t Scheduler::launch(Transfer transfer, bool owed, Clock::time_point now, Decisions& decisions) {
  const Want& want = wants_.at(transfer.want);
  const uint64_t size = transfer.pieces.back().end() - transfer.pieces.front().offset;
  const bool alone = running_.empty();
  for (const Location& piece : transfer.pieces) pieces_.at(piece).transfer = transfer.id;
  if (alone) gauge_.woke(now);
  running_[transfer.id] = {transfer, want.rank, want.turn, size, owed, now, alone};
  decisions.start.push_back(std::move(transfer));
  return size;
}

bool Scheduler::start(WantId id, bool owed, Clock::time_point now, Decisions& decisions) {
  auto first = next_queued(id);
  if (first == pieces_.end()) return false;
  const Want& want = wants_.at(id);
  const bool urgent = is_blocked(want.rank);
  const bool background = !urgent && !is_asked_for(want.rank);
  // What a game asked for goes in slices of about a second, so that its next request gets a turn.
  const uint64_t slice = std::max(kMinSlice, rate() / gauge_.connections());
  uint64_t limit = background ? gauge_.longest_range(want.left) : slice;
  if (urgent || batching_ == net::Batching::no_ranges) limit = kMaxPackSize;
  if (owed) limit = 0;
  const bool scattered = !urgent && is_scattered(want);
  const uint64_t batch = scattered ? last_transfer_ + 1 : 0;
  // Streams share their connection, so too many bytes at once would look like a stall.
  const uint64_t most = batching_ == net::Batching::streams ? std::min(limit, slice) : limit;
  const PackId pack = first->first.pack;
  uint64_t size = 0;
  for (size_t count = 1;; ++count) {
    std::vector<Location> run = merge_around(first, id, limit - size);
    if (urgent) extend_into_asked(run);
    if (scattered && background && batching_ != net::Batching::ranges) extend_through_holes(run, id, limit - size);
    size +=
        launch({++last_transfer_, urgent || is_foreseen(want.rank), id, std::move(run), batch}, owed, now, decisions);
    if (!scattered || batching_ <= net::Batching::none || count == kBatchRanges || size >= most) return true;
    first = next_queued(id);
    if (first == pieces_.end() || first->first.pack != pack) return true;
  }
}

std::vector<Queued> Scheduler::queue(Rank worst) const {
  const auto left_of = [&](const Pieces::value_type& piece) -> uint64_t {
    const auto running = running_.find(piece.second.transfer);
    if (running == running_.end()) return piece.first.wire_size;
    const uint64_t after = running->second.transfer.pieces.back().end() - piece.first.end();
    return std::clamp<uint64_t>(running->second.remaining, after + 1, after + piece.first.wire_size) - after;
  };
  std::vector<Queued> queue;
  std::set<Location> shared;
  for (const auto& [rank, turn, id] : order_) {
    if (rank > worst) break;
    for (const Location& location : wants_.at(id).pieces) {
      const auto piece = pieces_.find(location);
      if (piece == pieces_.end() || (piece->second.wants.size() > 1 && !shared.insert(location).second)) continue;
      queue.push_back({location, rank, left_of(*piece)});
    }
  }
  return queue;
}

uint64_t Scheduler::remaining_bytes(bool urgent) const {
  uint64_t total = 0;
  for (const auto& [id, running] : running_) total += is_blocked(running.rank) == urgent ? running.remaining : 0;
  return total;
}

// A batch counts once, as it takes one connection.
size_t Scheduler::running_count(bool urgent) const {
  size_t count = 0;
  uint64_t last_batch = 0;
  for (const auto& [id, running] : running_) {
    const uint64_t batch = running.transfer.batch;
    if (is_blocked(running.rank) == urgent && (batch == 0 || std::exchange(last_batch, batch) != batch)) ++count;
  }
  return count;
}

bool Scheduler::has_blocked_read() const { return blocked_bytes_ > 0; }

// A foreseen read does not hold up what is foreseen with it, or a game would pay a round trip for each file after all.
bool Scheduler::has_unforeseen_read() const {
  const auto foresees = [&](WantId id) { return is_foreseen(wants_.at(id).rank); };
  for (const auto& [rank, turn, id] : order_) {
    if (!is_blocked(rank)) break;
    for (const Location& location : wants_.at(id).pieces) {
      const auto piece = pieces_.find(location);
      if (piece != pieces_.end() && std::ranges::none_of(piece->second.wants, foresees)) return true;
    }
  }
  return false;
}

void Scheduler::give_way(Decisions& decisions) {
  if (!std::exchange(wants_changed_, false)) return;
  const uint64_t unnoticed = gauge_.bytes_in(kUnnoticed);
  const auto asked =
      std::ranges::find_if(order_, [](const Order& order) { return !is_blocked(std::get<Rank>(order)); });
  uint64_t spared = 0;
  for (const auto& [id, running] : running_) {
    const bool needed = std::ranges::any_of(running.transfer.pieces, [&](auto& at) { return pieces_.contains(at); });
    const bool must_yield =
        blocked_bytes_ > unnoticed || (asked != order_.end() && std::get<Rank>(*asked) < running.rank);
    const bool keeps_going = running.owed || (is_foreseen(running.rank) && !has_unforeseen_read());
    const bool outranked = !keeps_going && ((must_yield && !is_blocked(running.rank)) || holds_better_piece(running));
    if (!outranked && needed) continue;
    if (running.remaining > unnoticed || (spared += running.remaining) > unnoticed * kUnnoticedTransfers)
      decisions.abort.push_back(id);
  }
  for (const TransferId id : decisions.abort) release(id);
}

void Scheduler::start_urgent(Clock::time_point now, Decisions& decisions) {
  for (const auto& [rank, turn, id] : order_) {
    if (!is_blocked(rank)) return;
    const auto is_its = [want = id](const auto& item) { return item.second.transfer.want == want; };
    do {
      if (running_count(true) == kUrgentTransfers) return;
    } while (std::ranges::count_if(running_, is_its) < kTransfersOfOneRead && start(id, false, now, decisions));
  }
}

void Scheduler::start_background(Clock::time_point now, Decisions& decisions) {
  if (has_unforeseen_read() || order_.empty()) return;
  if (now < quiet_until_ && !has_blocked_read()) {
    decisions.wake = std::min(decisions.wake.value_or(quiet_until_), quiet_until_);
    return;
  }
  const Rank best = std::get<Rank>(*order_.begin());
  for (const auto& [rank, turn, id] : order_) {
    if (is_blocked(rank)) continue;
    if (has_blocked_read() && !is_foreseen(rank)) return;
    // Until the first reply the line is unknown, and a command's wants get one transfer each rather than wait for it.
    const bool opens = rank == Rank{Urgency::predicted, Priority::boot} && gauge_.window() == 0;
    const auto is_its = [want = id](const auto& item) { return item.second.transfer.want == want; };
    if (opens && std::ranges::any_of(running_, is_its)) continue;
    do {
      const size_t count = running_count(false);
      const bool line_has_room = remaining_bytes(false) <= gauge_.window() && count < Gauge::kMaxConnections;
      if (!line_has_room && (rank != best || count >= (opens ? kFirstTransfers : gauge_.connections()))) return;
    } while (start(id, false, now, decisions) && !opens);
  }
}

// One piece at a time and far apart, so that the others hardly notice.
void Scheduler::start_owed(Clock::time_point now, Decisions& decisions) {
  if (wants_.size() < 2) return;
  if (now >= next_owed_turn_) {
    std::optional<WantId> oldest;
    for (const auto& [id, want] : wants_) {
      const bool may_starve = !is_blocked(want.rank) && want.rank.urgency != Urgency::fill;
      const bool all_sent = want.first_queued == want.pieces.size();
      if (may_starve && !all_sent && (!oldest || want.served < wants_.at(*oldest).served)) oldest = id;
    }
    const Clock::duration patience =
        std::clamp<Clock::duration>(std::chrono::milliseconds(kPatienceBytes * 1000 / (rate() + 1)), 100ms, kPatience);
    // Looked at again within a second, as the rate may have risen.
    next_owed_turn_ = std::min<Clock::time_point>((oldest ? wants_.at(*oldest).served : now) + patience, now + 1s);
    if (now >= next_owed_turn_) next_owed_turn_ = now + (start(*oldest, true, now, decisions) ? patience : 0s);
  }
  decisions.wake = std::min(decisions.wake.value_or(next_owed_turn_), next_owed_turn_);
}

Decisions Scheduler::decide(Clock::time_point now) {
  Decisions decisions;
  give_way(decisions);
  if (now < paused_until_) {
    if (!wants_.empty()) decisions.wake = paused_until_;
    return decisions;
  }
  start_urgent(now, decisions);
  start_owed(now, decisions);
  start_background(now, decisions);
  return decisions;
}

}  // namespace sprout::downloader
