#include "vfs/mount/request_posix.hpp"

#include <csignal>
#include <fstream>

namespace sprout::vfs {
namespace {

// The kernel marks every thread with SIGKILL when any signal is going to end their process.
bool will_survive(pid_t thread) {
  constexpr std::string_view kPending = "SigPnd:";
  std::ifstream status(fmt::format("/proc/{}/status", thread));
  for (std::string line; std::getline(status, line);) {
    if (!line.starts_with(kPending)) continue;
    return (std::strtoull(line.c_str() + kPending.size(), nullptr, 16) & (1ULL << (SIGKILL - 1))) == 0;
  }
  return false;
}

}  // namespace

Request::Request(fuse_req_t request, const std::stop_token& cancel)
    : request_(request), on_cancel_(cancel, [this] { stop_.request_stop(); }), caller_{stop_.get_token(), [this] {
                                                                                         return is_dying();
                                                                                       }} {
  fuse_req_interrupt_func(request_, &on_interrupt, this);
}

Request::~Request() { fuse_req_interrupt_func(request_, nullptr, nullptr); }

void Request::on_interrupt(fuse_req_t, void* self) {
  auto& request = *static_cast<Request*>(self);
  request.interrupted_ = true;
  if (request.is_dying()) request.stop_.request_stop();
}

// Any signal interrupts a request, even a timer's. Failing the read for that would crash a game that has it mapped.
bool Request::is_dying() const { return interrupted_ && !will_survive(fuse_req_ctx(request_)->pid); }

}  // namespace sprout::vfs
