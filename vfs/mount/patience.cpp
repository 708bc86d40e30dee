#include "vfs/mount/patience.hpp"

#include "core/clock.hpp"

namespace sprout::vfs {
namespace {

constexpr auto kRetryPause = std::chrono::milliseconds(200);

bool may_pass(Fault fault) {
  return fault == Fault::network || fault == Fault::timeout || fault == Fault::no_space || fault == Fault::busy;
}

}  // namespace

void Patience::await(const Caller& caller, const std::function<void(const Wait&)>& call) {
  std::optional<Clock::time_point> failing_since;
  while (!caller.stop.stop_requested() && !caller.is_dying()) {
    try {
      call({.cancel = caller.stop});
      return note_obstacle(nullptr);
    } catch (const Error& error) {
      if (!may_pass(error.fault())) throw;
      note_obstacle(&error);
      if (!failing_since) failing_since = Clock::now();
      if (Clock::now() - *failing_since >= limit_) {
        fail(error.fault(), "gave up after {}: {}", format_duration(limit_), error.what());
      }
    }
    sleep_unless_stopped(kRetryPause, caller.stop);
  }
  fail(Fault::cancelled, "the read was cancelled");
}

void Patience::note_obstacle(const Error* error) {
  const auto obstacle = error != nullptr ? std::optional(error->fault()) : std::nullopt;
  const std::scoped_lock lock(mutex_);
  if (std::exchange(obstacle_, obstacle) == obstacle || !tell_) return;
  if (error == nullptr) {
    reported_.clear();
    tell_("Downloading works again, and the game continues.");
  } else {
    tell_(fmt::format("The game is waiting for data, and will continue when it can be downloaded: {}", error->what()));
  }
}

void Patience::report(const Error& error) {
  const std::scoped_lock lock(mutex_);
  if (error.fault() == Fault::cancelled || !reported_.insert(error.fault()).second || !tell_) return;
  tell_(fmt::format("The game could not use one of its files: {}", error.what()));
}

}  // namespace sprout::vfs
