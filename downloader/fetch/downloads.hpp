#pragma once

#include <atomic>
#include <list>

#include "core/net/backoff.hpp"
#include "downloader/fetch/assembler.hpp"
#include "downloader/fetch/work_queue.hpp"
#include "downloader/schedule/scheduler.hpp"
#include "downloader/sources/source.hpp"

namespace sprout::downloader {

// Carries out the scheduler's decisions on a source, on a thread of its own, with retry and resume. Thread-safe.
class Downloads {
 public:
  struct Arrival {
    Location location;
    ByteView wire;  // unverified
  };
  struct Want {
    Rank rank;
    std::vector<Location> pieces;  // at least one, and none twice
    bool past_caches = false;
    // Gets the pieces a few at a time, on several threads at once. Throwing fails the want.
    std::function<void(std::span<const Arrival>)> receive;
    // Called once, unless the want is cancelled first: with null after every piece was received.
    std::function<void(const Error*)> done;
    std::set<Location> slow;  // pieces that take long to receive, and so are spread over the threads
  };
  struct Figures {
    uint64_t queued = 0;
    uint64_t downloaded = 0;
    uint64_t rate = 0;
    bool offline = false;
  };

  // `changed` is called now and then, on any thread, when the figures have changed.
  Downloads(std::unique_ptr<Source> source, std::function<void()> changed);
  ~Downloads();

  // While this says so, what nobody waits for is checked and stored at low priority. Call it before the first want.
  void make_way_while(std::function<bool()> in_play) { in_play_ = std::move(in_play); }

  WantId want(Want want);
  void cancel(WantId id);
  Figures figures() const;
  std::vector<Queued> queue(Rank worst) const;

 private:
  struct Open {
    Want want;
    size_t remaining = 0;
  };
  struct Landed {
    Location location;
    Bytes bytes;
    std::vector<WantId> wants;
    bool awaited = false;
    bool slow = false;
  };
  // Pieces that came without a pause between them are checked and written together, which costs far less.
  struct Batch {
    std::vector<Landed> pieces;
    size_t size = 0;
    bool awaited = false;
  };
  struct Running {
    Assembler assembler;
    bool urgent = false;
    bool past_caches = false;
    Clock::time_point started = Clock::now();
    uint64_t received = 0;
  };

  void run(const std::stop_token& stop);
  void start(Transfer transfer);
  void stop_running(TransferId id);
  void on_bytes(TransferId id, ByteView bytes);
  void classify(Landed& piece) const;
  WorkQueue::Turn turn_of(const Batch& batch) const;
  bool is_full(const Batch& batch) const;
  void hand_over(Batch batch, bool goes_first);
  void on_end(TransferId id, const net::Outcome& outcome);
  std::vector<WantId> given_up() const;
  void deliver(std::span<const Arrival> pieces, WantId id);
  void finish(WantId id, const Error* error);

  std::unique_ptr<Source> source_;
  std::function<void()> changed_;
  std::function<bool()> in_play_ = [] { return false; };
  mutable std::mutex mutex_;
  Scheduler scheduler_;
  std::map<WantId, std::shared_ptr<Open>> open_;
  WantId last_want_ = 0;
  Figures figures_;
  Clock::time_point last_received_;
  // The download thread's own.
  net::Backoff backoff_;
  std::map<TransferId, Running> running_;
  std::list<std::pair<Location, Bytes>> partials_;  // pieces that were cut off, newest first
  Batch batch_;
  WorkQueue workers_;
  std::jthread thread_;
};

}  // namespace sprout::downloader
