#include "vfs/loader/io_thread.hpp"

#include <condition_variable>
#include <mutex>

#include "vfs/loader/hand_over.hpp"

namespace sprout::vfs {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kMaxUndrained = 64'000'000;
constexpr auto kUnnoticedRung = 250ms;  // a rung is skipped if a finer one takes no longer than this
constexpr double kRateMargin = 0.7;
constexpr auto kRepairPause = 100ms;
constexpr int kMaxMisses = 300;

bool is_here(const File& file, size_t level) { return file.resident(level) == file.stat().sizes.at(level); }

}  // namespace

struct IoThread::Shared {
  void send(std::function<void()> command) {
    commands.push(std::move(command));
    wake();
  }

  // The lock is taken only when the thread is asleep, so nobody ever waits behind its work.
  void wake() {
    if (state.exchange(State::woken) != State::asleep) return;
    { const std::lock_guard lock(mutex); }
    bell.notify_one();
  }

  void sleep(std::optional<Clock::time_point> until) {
    std::unique_lock lock(mutex);
    if (state.exchange(State::asleep) != State::woken) {
      const auto woken = [&] { return state == State::woken; };
      until ? void(bell.wait_until(lock, *until, woken)) : bell.wait(lock, woken);
    }
    state.exchange(State::working);
  }

  enum class State { working, asleep, woken };

  HandOver<std::function<void()>> commands;
  HandOver<Loaded> results;
  std::atomic<uint64_t> undrained = 0;
  std::atomic<State> state = State::working;
  std::mutex mutex;
  std::condition_variable bell;
};

IoThread::IoThread(const Content& content)
    : content_(content),
      shared_(std::make_shared<Shared>()),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

IoThread::~IoThread() {
  thread_.request_stop();
  shared_->wake();
}

void IoThread::start(LoadId id, Load load) {
  shared_->send([this, id, load = std::move(load)] {
    jobs_[id].load = load;
    ready_.insert({load.importance, id});
  });
}

void IoThread::cancel(LoadId id) {
  shared_->send([this, id] { forget(id); });
}

void IoThread::reprioritize(LoadId id, Importance importance) {
  shared_->send([this, id, importance] {
    const auto found = jobs_.find(id);
    if (found == jobs_.end()) return;
    Job& job = found->second;
    if (ready_.erase({job.load.importance, id}) > 0) ready_.insert({importance, id});
    job.load.importance = importance;
    if (job.withdraw) ask(id, job);
  });
}

std::unique_ptr<Loaded> IoThread::take() { return shared_->results.pop(); }

void IoThread::release(uint64_t bytes) {
  if (shared_->undrained.fetch_sub(bytes) > kMaxUndrained) shared_->wake();
}

void IoThread::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    while (const auto command = shared_->commands.pop()) (*command)();
    while (!timers_.empty() && timers_.begin()->first <= Clock::now()) {
      const LoadId id = timers_.begin()->second;
      set_timer(id, jobs_.at(id), std::nullopt);
      ready_.insert({jobs_.at(id).load.importance, id});
    }
    const bool idle = ready_.empty() || shared_->undrained > kMaxUndrained;
    if (!to_ask_.empty() && (idle || ready_.begin()->importance != jobs_.at(*to_ask_.begin()).load.importance)) {
      // Oldest first, since sproutd takes the last that it hears of for the newest.
      for (const LoadId id : std::exchange(to_ask_, {})) ask(id, jobs_.at(id));
    }
    if (idle) {
      shared_->sleep(timers_.empty() ? std::nullopt : std::optional(timers_.begin()->first));
      continue;
    }
    const LoadId id = ready_.extract(ready_.begin()).value().id;
    try {
      step(id, jobs_.at(id));
    } catch (const std::exception& exception) {
      give_up(id, as_error(exception));
    }
  }
  while (!jobs_.empty()) forget(jobs_.begin()->first);
}

void IoThread::step(LoadId id, Job& job) {
  const Load& load = job.load;
  const bool has_deadline = load.mode == LoadMode::deadline;
  if (has_deadline) set_timer(id, job, load.deadline);
  try {
    if (!job.file) job.file = content_.open(load.path, Wait::never());
    const size_t target = std::min(load.level, job.file->stat().level_count - 1);
    if (has_deadline || load.mode == LoadMode::ladder) return climb(id, job, target);
    job.asked = target;
    give(id, job, target, true);
  } catch (const Error& error) {
    if (error.fault() != Fault::absent || load.mode == LoadMode::here) throw;
    if (has_deadline && Clock::now() >= load.deadline)
      fail(Fault::timeout, "no level of {} arrived in time", load.path);
    if (!job.file && content_.prefetch_name(load.path, arrival(id, job))) return;
    download(id, job, job.asked);
  }
}

void IoThread::climb(LoadId id, Job& job, size_t target) {
  const std::optional<size_t> best = job.file->best_level();
  if (best && *best <= target) {
    // A finer level will do where the one that was asked for is not here.
    while (target > *best && !is_here(*job.file, target)) --target;
    job.asked = target;
    return give(id, job, target, true);
  }
  const bool ladder = job.load.mode == LoadMode::ladder;
  if (!ladder && Clock::now() >= job.load.deadline) {
    if (!best) fail(Fault::absent, "no level is here");
    return give(id, job, *best, true);
  }
  if (ladder && best && best != job.given) give(id, job, *best, false);
  download(id, job, next_rung(job, best, target));
}

// The finest level that should arrive in the time at hand, or else the next finer one.
size_t IoThread::next_rung(const Job& job, std::optional<size_t> best, size_t target) const {
  const Stat& stat = job.file->stat();
  if (!best) return stat.level_count - 1;
  const Seconds time = job.load.mode == LoadMode::ladder ? kUnnoticedRung : Seconds(job.load.deadline - Clock::now());
  const double bytes = static_cast<double>(content_.transfers().rate) * kRateMargin * time.count();
  while (target + 1 < *best && static_cast<double>(stat.sizes.at(target) - job.file->resident(target)) > bytes)
    ++target;
  return target;
}

void IoThread::download(LoadId id, Job& job, size_t level) {
  const bool same = std::exchange(job.asked, level) == level;
  if (job.file && !(std::exchange(job.arrived, false) && same)) return void(to_ask_.insert(id));
  // Bytes that arrived and still cannot be read have rotted on disk, and the failed read has asked for them again.
  if (++job.misses > kMaxMisses) fail(Fault::io, "{} cannot be read back; check the disk", job.load.path);
  set_timer(id, job, Clock::now() + kRepairPause);
}

// The old request goes only after the new one is in, so a transfer that is under way carries on.
void IoThread::ask(LoadId id, Job& job) {
  const Withdraw old = std::exchange(job.withdraw, {});
  try {
    job.withdraw = job.file->prefetch(job.asked, job.load.range, job.load.importance, arrival(id, job));
  } catch (const std::exception& exception) {
    give_up(id, as_error(exception));
  }
  if (old) old();
}

Arrival IoThread::arrival(LoadId id, Job& job) {
  return [this, shared = shared_, id, round = ++job.round](const Error* failure) {
    shared->send([this, id, round, error = failure != nullptr ? std::optional(*failure) : std::nullopt] {
      const auto found = jobs_.find(id);
      if (found == jobs_.end() || found->second.round != round) return;
      Job& waiting = found->second;
      waiting.withdraw = {};
      waiting.arrived = waiting.file != nullptr;
      if (error && waiting.load.mode != LoadMode::deadline) return give_up(id, *error);
      if (error) waiting.load.deadline = Clock::now();
      ready_.insert({waiting.load.importance, id});
    });
  };
}

void IoThread::give(LoadId id, Job& job, size_t level, bool last) {
  const Stat& stat = job.file->stat();
  View view = job.file->view(level, job.load.range, Wait::never());
  if (last && stat.tied && job.load.mode != LoadMode::here)
    job.file->prefetch(level, job.load.range, job.load.importance, {});
  shared_->undrained += view.bytes.size();
  shared_->results.push({id, std::nullopt, last, level, stat.level_count, stat.sizes, std::move(view)});
  job.given = level;
  if (last) forget(id);
}

void IoThread::give_up(LoadId id, const Error& error) {
  shared_->results.push({id, error});
  forget(id);
}

void IoThread::set_timer(LoadId id, Job& job, std::optional<Clock::time_point> time) {
  if (job.timer) timers_.erase({*job.timer, id});
  job.timer = time;
  if (time) timers_.emplace(*time, id);
}

void IoThread::forget(LoadId id) {
  auto node = jobs_.extract(id);
  if (!node) return;
  Job& job = node.mapped();
  ready_.erase({job.load.importance, id});
  set_timer(id, job, std::nullopt);
  to_ask_.erase(id);
  if (job.withdraw) job.withdraw();
}

}  // namespace sprout::vfs
