#pragma once

#include <map>
#include <set>
#include <thread>

#include "vfs/loader/load.hpp"

namespace sprout::vfs {

// Reads what is here and asks sproutd for the rest, never blocking on a download. Its methods only queue.
class IoThread {
 public:
  explicit IoThread(const Content& content);
  ~IoThread();

  void start(LoadId id, Load load);
  void cancel(LoadId id);
  void reprioritize(LoadId id, Importance importance);
  // The next result, or null.
  std::unique_ptr<Loaded> take();
  // Reading pauses while too many bytes were taken and not yet given up here.
  void release(uint64_t bytes);

 private:
  struct Shared;
  struct Job {
    Load load;
    std::unique_ptr<File> file;
    std::optional<size_t> given;  // the last rung of a ladder that was handed over
    size_t asked = 0;             // the level that is being downloaded
    Withdraw withdraw;
    uint64_t round = 0;  // of asking; the answer to an earlier one is ignored
    bool arrived = false;
    int misses = 0;  // of bytes that had arrived
    std::optional<Clock::time_point> timer;
  };

  void run(const std::stop_token& stop);
  void step(LoadId id, Job& job);
  void climb(LoadId id, Job& job, size_t target);
  size_t next_rung(const Job& job, std::optional<size_t> best, size_t target) const;
  void download(LoadId id, Job& job, size_t level);
  void ask(LoadId id, Job& job);
  Arrival arrival(LoadId id, Job& job);
  void give(LoadId id, Job& job, size_t level, bool last);
  void give_up(LoadId id, const Error& error);
  void set_timer(LoadId id, Job& job, std::optional<Clock::time_point> time);
  void forget(LoadId id);

  const Content& content_;
  std::shared_ptr<Shared> shared_;  // arrivals may outlive the thread
  // The thread's own.
  std::map<LoadId, Job> jobs_;
  std::set<LoadTurn> ready_;
  std::set<LoadId> to_ask_;  // misses of equal importance
  std::set<std::pair<Clock::time_point, LoadId>> timers_;
  std::jthread thread_;
};

}  // namespace sprout::vfs
