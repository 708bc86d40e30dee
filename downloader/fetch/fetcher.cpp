#include "downloader/fetch/fetcher.hpp"

#include <cmath>
#include <shared_mutex>

#include "core/codec/delta.hpp"
#include "core/log/log.hpp"
#include "downloader/fetch/ending.hpp"
#include "downloader/fetch/gently.hpp"
#include "downloader/fetch/intake.hpp"
#include "downloader/fetch/rebuilder.hpp"
#include "downloader/sources/hosts.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kDamagedRetries = 2;  // beside one attempt for each host
// The line's measure is believed after so many bytes, or so long. Until then it is mostly latency, or a server's burst.
constexpr uint64_t kBytesForARate = 400'000;
constexpr Seconds kTimeForARate{1};
constexpr double kChangeOfPace = 1.5;
// After so many an order takes no more, as the cause is likely to be this machine: another zstd, or too little memory.
constexpr size_t kMostFailedRebuilds = 2;
constexpr uint64_t kDecodedAtOnce = 1'000'000;

std::vector<LocatedChunk> missing_chunks(Store& store, const Order& order) {
  const auto is_here = [&](const Hash& hash) {
    if (order.shelf != nullptr) return !order.shelf->lacks(hash);
    // A reader that is blocked on a chunk that the table lists has found it damaged.
    return order.rank.urgency == Urgency::blocked || order.keep_decoded ? store.check(hash) : store.reader().has(hash);
  };
  std::vector<LocatedChunk> missing;
  for (const LocatedChunk& wanted : order.chunks) {
    if (!is_here(wanted.chunk.hash)) missing.push_back(wanted);
  }
  return missing;
}

bool is_usable(const Delta& delta, const StoreReader& reader, const Order& order, const std::set<Location>& failed) {
  return !failed.contains(delta.location) && std::ranges::all_of(delta.bases, [&](ShortHash base) {
    return reader.has(base) || (order.shelf != nullptr && order.shelf->has_base(base));
  });
}

}  // namespace

class Fetcher::Task : public std::enable_shared_from_this<Task> {
 public:
  Task(Fetcher& fetcher, Order order, Done done)
      : fetcher_(fetcher), order_(std::move(order)), done_(std::move(done)) {}

  uint64_t received() const { return received_; }

  void cancel() {
    const std::unique_lock lock(gate_);
    cancelled_ = true;
    if (want_ != 0) fetcher_.downloads_.cancel(want_);
  }

  enum class Cause { want_ended, rebuild_ended, pace_changed };

  // Asks for whatever is still missing, or ends.
  void next_round(const Error* failure, Cause cause = Cause::want_ended, uint64_t round = 0) {
    std::unique_lock settled(receiving_);
    std::unique_lock lock(gate_);
    if (cancelled_ || (cause == Cause::rebuild_ended ? downloading_ : round != round_)) return;
    if (cause == Cause::pace_changed && !(downloading_ && pace_changed())) return;
    std::optional<Error> error;
    try {
      if (failure != nullptr) throw Error(*failure);
      if (ask(cause) || !pending_.empty()) return;
    } catch (const std::exception& exception) {
      error = as_error(exception);
    }
    cancelled_ = true;
    if (downloading_) fetcher_.downloads_.cancel(want_);
    lock.unlock();
    settled.unlock();
    done_(error ? &*error : nullptr);
  }

 private:
  friend class Fetcher;
  using Piece = std::pair<ChunkRef, const Delta*>;
  using Gate = std::shared_lock<std::shared_mutex>;

  // A busy game may starve gentle work, and a cancel must not wait for it. So look at `cancelled_` afterwards.
  static void with_gate_open(Gate& gate, const std::function<void()>& work) {
    gate.unlock();
    try {
      work();
    } catch (...) {
      gate.lock();
      throw;
    }
    gate.lock();
  }

  WorkQueue::Turn turn() const {
    return order_.rank.urgency == Urgency::fill ? WorkQueue::Turn::spare : WorkQueue::Turn::last;
  }

  bool rebuilds_fail() const { return failed_rebuilds_ >= kMostFailedRebuilds; }

  bool is_measured() const {
    return fetcher_.downloads_.figures().downloaded >= kBytesForARate || Clock::now() - started_ >= kTimeForARate;
  }

  // Until there is a measure, what is remembered of the mirrors counts too.
  double line() const {
    double rate = std::max(1.0, static_cast<double>(fetcher_.downloads_.figures().rate));
    if (is_measured()) return rate;
    for (const Host& host : fetcher_.hosts_.all()) rate = std::max(rate, host.speed);
    return rate;
  }

  bool pace_changed() const {
    if (refuses_rebuilds_) return false;
    if (rebuilds_fail()) return true;
    if (plan_.contested.empty() || !is_measured()) return false;
    if (plan_.rebuilds.empty() && line() > kTooFastForRebuilds) return false;
    const Pace now = fetcher_.rebuilder_->pace(line(), turn());
    const double change = now.line / now.cores / (pace_.line / pace_.cores);
    return !was_measured_ || change > kChangeOfPace || change < 1 / kChangeOfPace;
  }

  // What a game asks for never waits on a rebuild.
  Plan make_plan() {
    if (!order_.deltas || order_.keep_decoded || order_.rank.urgency < Urgency::predicted) {
      return {fetcher_.sources(order_, tried_deltas_)};
    }
    was_measured_ = is_measured();
    refuses_rebuilds_ = rebuilds_fail();
    pace_ = fetcher_.rebuilder_->pace(line(), turn());
    pending_.shed(pace_, downloading_ ? fetcher_.downloads_.figures().queued : 0);
    pace_.backlog = pending_.cost();
    const std::set<ShortHash> coming = pending_.targets();
    std::vector<LocatedChunk> missing = missing_chunks(fetcher_.store_, order_);
    std::erase_if(missing, [&](const LocatedChunk& each) { return coming.contains(short_hash(each.chunk.hash)); });
    const auto usable = [&](const Delta& delta) {
      return !(refuses_rebuilds_ && delta.is_rebuild()) &&
             is_usable(delta, fetcher_.store_.reader(), order_, tried_deltas_);
    };
    Plan plan = choose_with_rebuilds(missing, *order_.deltas, usable, pace_);
    if (was_measured_ || plan.rebuilds.empty()) return plan;
    uint64_t certain = 0;
    for (const Location& at : plan.sources.pieces()) certain += plan.contested.contains(at) ? 0 : at.wire_size;
    // If that will measure the line, start as for a fast one: changing plans costs what has landed and is not stored.
    return certain < kBytesForARate ? plan : choose_with_rebuilds(missing, *order_.deltas, usable, {.line = HUGE_VAL});
  }

  // Whether all that the plan takes is on its way already.
  bool is_asked_for(const Sources& sources) const {
    return std::ranges::all_of(sources.pieces(), [&](const Location& piece) { return pieces_.contains(piece); });
  }

  bool ask(Cause cause) {
    if (want_ != 0) order_.all_deltas = false;
    downloading_ = cause == Cause::pace_changed;
    const bool was_in_order = was_measured_;
    Plan plan = make_plan();
    if (downloading_ && plan.rebuilds.empty() && plan_.rebuilds.empty()) return true;
    if (downloading_ && (was_in_order || plan.rebuilds.empty()) && is_asked_for(plan.sources)) return true;
    plan_ = std::move(plan);
    const Sources& sources = plan_.sources;
    if (sources.chunks.empty() && sources.deltas.empty()) return downloading_;
    const bool again = !downloading_ && !sources.chunks.empty() && pieces_.contains(sources.chunks.front().location);
    if (again && ++damaged_rounds_ >= kDamagedRetries + fetcher_.hosts_.size()) {
      fail(Fault::corrupt, "the server keeps sending damaged data in {}; try again later, or tell the game's publisher",
           pack_object(sources.chunks.front().location.pack));
    }
    pieces_.clear();
    for (const LocatedChunk& wanted : sources.chunks) pieces_[wanted.location] = {wanted.chunk, nullptr};
    for (const Delta* delta : sources.deltas) pieces_[delta->location] = {{}, delta};
    std::vector<Location> pieces = sources.pieces();
    pieces.erase(std::unique(pieces.begin(), pieces.end()), pieces.end());
    // What any line needs comes first, and measures this one.
    if (!was_measured_)
      std::stable_partition(pieces.begin(), pieces.end(),
                            [&](const Location& at) { return !plan_.contested.contains(at); });
    const std::shared_ptr<Task> self = shared_from_this();
    const uint64_t round = ++round_;
    Downloads::Want want{order_.rank, std::move(pieces), damaged_rounds_ > 0,
                         [self](std::span<const Downloads::Arrival> arrivals) { self->receive(arrivals); },
                         [self, round](const Error* error) { self->next_round(error, Cause::want_ended, round); }};
    for (const Delta* delta : sources.deltas) want.slow.insert(delta->location);
    // The last want ends after this one begins, so that transfers which both need go on.
    const WantId last = std::exchange(want_, fetcher_.downloads_.want(std::move(want)));
    if (std::exchange(downloading_, true)) fetcher_.downloads_.cancel(last);
    return true;
  }

  // What fails to verify is dropped, and so is still missing in the next round.
  void receive(std::span<const Downloads::Arrival> arrivals) {
    std::shared_lock receiving(receiving_);
    Gate gate(gate_);
    std::vector<Intake::Downloaded> chunks;
    uint64_t size = 0;
    for (const auto& [location, wire] : arrivals) {
      const auto found = pieces_.find(location);
      if (cancelled_ || found == pieces_.end()) continue;
      if (const auto& [chunk, delta] = found->second; delta != nullptr) {
        receive_delta(gate, *delta, wire);
      } else {
        chunks.push_back({{chunk, location}, wire});
        size += chunk.size;
      }
      if (size < kDecodedAtOnce) continue;
      receive_chunks(gate, std::exchange(chunks, {}));
      size = 0;
    }
    if (!chunks.empty()) receive_chunks(gate, chunks);
    // Only one thread waits to plan again, as that may take long in play, and blocked reads need the others.
    if (cancelled_ || !pace_changed() || replanning_.exchange(true)) return;
    const uint64_t round = round_;
    gate.unlock();
    receiving.unlock();
    next_round(nullptr, Cause::pace_changed, round);
    replanning_ = false;
  }

  bool is_first_try(const Location& delta) {
    const std::lock_guard lock(trying_);
    return tried_deltas_.insert(delta).second;
  }

  void queue_rebuild(const Delta& delta, ByteView wire) {
    const uint64_t plain_size = plan_.rebuilds.at(&delta);
    pending_.add(delta, plain_size);
    const auto work = [self = shared_from_this(), &delta, plain_size, held = Bytes(wire)] {
      if (!self->pending_.start(delta)) return;
      std::optional<Error> error;
      try {
        self->rebuild(delta, held);
      } catch (const std::exception& exception) {
        error = as_error(exception);
      }
      // Progress is counted in plain bytes, as the line that it is announced for is not known yet.
      self->received_ += plain_size;
      self->pending_.finish(delta);
      self->end_rebuild(error ? &*error : nullptr);
    };
    fetcher_.rebuilder_->add(work, turn());
  }

  void rebuild(const Delta& delta, ByteView wire) {
    Gate gate(gate_);
    if (!cancelled_ && !try_delta(gate, delta, wire)) ++failed_rebuilds_;
  }

  void end_rebuild(const Error* error) {
    std::shared_lock lock(gate_);
    const uint64_t round = round_;
    const bool downloading = downloading_;
    if (error == nullptr && downloading && refuses_rebuilds_ == rebuilds_fail()) return;
    lock.unlock();
    if (error != nullptr) return next_round(error, Cause::want_ended, round);
    next_round(nullptr, downloading ? Cause::pace_changed : Cause::rebuild_ended, round);
  }

  void receive_chunks(Gate& gate, std::span<const Intake::Downloaded> chunks) {
    Intake intake(fetcher_.store_, order_);
    const bool wire_form = fetcher_.wire_form_;
    std::vector<Location> damaged;
    with_gate_open(gate, [&] { gently([&] { damaged = intake.check_chunks(chunks, wire_form); }); });
    if (cancelled_) return;
    for (const Location& location : damaged) {
      fetcher_.hosts_.damaged(location, Clock::now());
      log_error("a chunk from {} is damaged", pack_object(location.pack));
    }
    uint64_t downloaded = 0;
    for (const Intake::Downloaded& each : chunks) downloaded += each.wire.size();
    fetcher_.stored_bytes_ += intake.keep(downloaded);
    received_ += downloaded;
  }

  void receive_delta(Gate& gate, const Delta& delta, ByteView wire) {
    if (!is_first_try(delta.location)) return;
    if (delta.is_rebuild()) return queue_rebuild(delta, wire);
    try_delta(gate, delta, wire);
    received_ += wire.size();
  }

  // Keeps what the delta yields, and returns whether that was every target.
  bool try_delta(Gate& gate, const Delta& delta, ByteView wire) const {
    Intake intake(fetcher_.store_, order_);
    Rebuilder& rebuilder = *fetcher_.rebuilder_;
    const auto before_part = [&, start = Clock::now()] {
      if (cancelled_ || Clock::now() - start > time_allowed(delta)) fail(Fault::timeout, "it takes far too long");
    };
    bool whole = false;
    try {
      const Bytes bases = intake.read_bases(delta);
      const auto apply = [&] {
        gently([&] { whole = intake.check_results(delta, apply_delta(wire, bases, before_part)); });
      };
      with_gate_open(gate, [&] { delta.is_rebuild() ? rebuilder.time(delta, apply) : apply(); });
    } catch (const std::exception& error) {  // even without the memory for it, the chunks may do
      if (!cancelled_) log_error("a delta from {} is of no use: {}", pack_object(delta.location.pack), error.what());
    }
    if (cancelled_) return false;
    fetcher_.stored_bytes_ += intake.keep(wire.size());
    return whole;
  }

  Fetcher& fetcher_;
  Order order_;
  Done done_;
  std::shared_mutex receiving_;  // shared while a piece is on its way to the store, so that no plan asks for it again
  std::shared_mutex gate_;       // taken second; shared while using the fetcher, the shelf or the plan
  std::atomic<bool> cancelled_ = false;
  WantId want_ = 0;
  std::map<Location, Piece> pieces_;
  uint64_t round_ = 0;
  bool downloading_ = false;
  std::atomic<bool> replanning_ = false;
  Clock::time_point started_ = Clock::now();
  Plan plan_;
  Pace pace_;  // that the plan is for
  bool was_measured_ = false;
  bool refuses_rebuilds_ = false;
  std::atomic<size_t> failed_rebuilds_ = 0;
  PendingRebuilds pending_;
  std::mutex trying_;
  std::set<Location> tried_deltas_;
  size_t damaged_rounds_ = 0;
  std::atomic<uint64_t> received_ = 0;
};

Fetcher::Fetcher(Store& store, Downloads& downloads, Hosts& hosts)
    : store_(store), downloads_(downloads), hosts_(hosts), rebuilder_(std::make_shared<Rebuilder>()) {}

Sources Fetcher::sources(const Order& order) const { return sources(order, {}); }

Sources Fetcher::sources(const Order& order, const std::set<Location>& failed_deltas) const {
  const StoreReader& reader = store_.reader();
  const auto usable = [&](const Delta& delta) { return is_usable(delta, reader, order, failed_deltas); };
  static const DeltaCatalog no_deltas;
  const DeltaCatalog& catalog = order.deltas ? *order.deltas : no_deltas;
  if (order.all_deltas) {
    Sources all = every_helpful_delta(
        catalog, [&](ShortHash target) { return reader.has(target); }, usable);
    if (!all.deltas.empty()) return all;
  }
  return choose_sources(missing_chunks(store_, order), catalog, usable);
}

void Fetcher::accept(const Order& order, const LocatedChunk& located, ByteView wire) {
  Task task(*this, order, {});
  Task::Gate gate(task.gate_);
  task.receive_chunks(gate, std::array{Intake::Downloaded{located, wire}});
}

void Fetcher::accept(const Order& order, const Delta& delta, ByteView wire) {
  Task task(*this, order, {});
  Task::Gate gate(task.gate_);
  task.try_delta(gate, delta, wire);
}

std::shared_ptr<void> Fetcher::start(Order order, Done done) {
  const auto task = std::make_shared<Task>(*this, std::move(order), std::move(done));
  std::unique_lock lock(open_mutex_);
  const auto place = open_.insert(open_.end(), &task->order_);
  lock.unlock();
  std::shared_ptr<void> handle(task.get(), [this, task, place](Task*) {
    task->cancel();
    const std::lock_guard closing(open_mutex_);
    open_.erase(place);
  });
  task->next_round(nullptr);
  return handle;
}

void Fetcher::each_ordered(const std::function<void(const Hash&)>& visit) const {
  const std::lock_guard lock(open_mutex_);
  for (const Order* order : open_) {
    for (const LocatedChunk& located : order->chunks) visit(located.chunk.hash);
  }
}

void Fetcher::fetch(Order order, const std::stop_token& stop, const std::function<void(uint64_t)>& progress) {
  const Ending ending;
  const std::shared_ptr<void> task = start(std::move(order), ending.done());
  ending.wait(stop, [&] {
    if (progress) progress(static_cast<const Task*>(task.get())->received());
  });
}

}  // namespace sprout::downloader
