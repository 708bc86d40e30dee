#pragma once

#include "core/format/installer_file.hpp"
#include "core/format/json.hpp"
#include "downloader/install.hpp"

namespace sprout::downloader {

// One long request of a client's. It runs as straight-line code on a thread of its own, returns its result as JSON,
// and ends by throwing Fault::cancelled once its client is gone.
class Job {
 public:
  Job(Install& install, Json arguments, std::stop_token stop, std::function<void(ipc::Reply)> reply);

  Install& install() const { return install_; }
  const Json& arguments() const { return arguments_; }
  const std::stop_token& stop() const { return stop_; }
  net::Http& http();
  // An installer file, if any, which is tried before the network and is trusted no more than that.
  const InstallerFile* carried() const { return carried_; }
  void carry(const InstallerFile* file) { carried_ = file; }

  // The same request, for a second thread that is stopped separately.
  Job beside(std::stop_token stop) const { return {install_, arguments_, std::move(stop), reply_}; }

  // A sentence for the player.
  void tell(const std::string& text) const;
  // After a failure: tells a client that gave "may_log_in" if a server has refused a request since the job began.
  void tell_if_refused() const;
  void progress(const std::string& step, uint64_t done, uint64_t total) const;
  void check_stop() const;
  void sleep(Clock::duration time) const;
  // Waits for Install::change_mutex.
  std::unique_lock<std::timed_mutex> lock_changes() const;

 private:
  Install& install_;
  Json arguments_;
  std::stop_token stop_;
  std::function<void(ipc::Reply)> reply_;
  uint64_t refusals_before_;
  std::optional<net::Http> http_;
  const InstallerFile* carried_ = nullptr;
};

// Runs the job that the "job" argument names.
Json run_job(Job& job);

}  // namespace sprout::downloader
