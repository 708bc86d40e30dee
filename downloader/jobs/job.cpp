#include "downloader/jobs/job.hpp"

#include "core/clock.hpp"
#include "core/log/log.hpp"
#include "downloader/sources/access.hpp"
#include "downloader/sources/throttle.hpp"
#include "ipc/job_request.hpp"

namespace sprout::downloader {

Job::Job(Install& install, Json arguments, std::stop_token stop, std::function<void(ipc::Reply)> reply)
    : install_(install),
      arguments_(std::move(arguments)),
      stop_(std::move(stop)),
      reply_(std::move(reply)),
      refusals_before_(install.access().refusals()) {}

void Job::tell_if_refused() const {
  if (arguments_.value("may_log_in", false) && install_.access().refusals() > refusals_before_) tell(ipc::kRefusedNote);
}

net::Http& Job::http() {
  if (install_.throttle().state().switches.cut) throw network_cut();
  if (!http_) http_.emplace().use(install_.throttle().line());
  return *http_;
}

void Job::tell(const std::string& text) const {
  log_info("{}", text);
  reply_({.kind = ipc::Reply::Kind::note, .text = text});
}

void Job::progress(const std::string& step, uint64_t done, uint64_t total) const {
  reply_({.kind = ipc::Reply::Kind::progress, .done = done, .total = total, .text = step});
}

void Job::check_stop() const {
  if (stop_.stop_requested()) fail(Fault::cancelled, "the work was cancelled");
}

void Job::sleep(Clock::duration time) const {
  sleep_unless_stopped(time, stop_);
  check_stop();
}

std::unique_lock<std::timed_mutex> Job::lock_changes() const {
  std::unique_lock lock(install_.change_mutex(), std::defer_lock);
  // By the system clock, as ThreadSanitizer does not follow a lock that waits by the steady one.
  const auto try_briefly = [&] {
    return lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(250));
  };
  if (try_briefly()) return lock;
  tell("Waiting for another Sprout that is changing this install.");
  while (!try_briefly()) check_stop();
  return lock;
}

}  // namespace sprout::downloader
