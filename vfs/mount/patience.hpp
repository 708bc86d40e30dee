#pragma once

#include <mutex>
#include <set>

#include "vfs/mount/mount.hpp"

namespace sprout::vfs {

// The game's thread on whose behalf the mount waits.
struct Caller {
  std::stop_token stop;
  std::function<bool()> is_dying;
};

// Waits through outages, since a failed read of a mapped file kills a game, and keeps the player informed. Thread-safe.
class Patience {
 public:
  explicit Patience(const MountOptions& options) : limit_(options.outage_limit), tell_(options.tell) {}

  // Returns call(wait), where `call` may be repeated.
  template <class Call>
  auto get(const Caller& caller, const Call& call) {
    std::optional<decltype(call(Wait()))> result;
    const auto keep = [&](const Wait& wait) { result.emplace(call(wait)); };
    if (!is_here(keep)) await(caller, keep);
    return std::move(*result);
  }

  // Whether call(wait) succeeds without a download.
  template <class Call>
  static bool is_here(const Call& call) {
    try {
      call(Wait::never());
      return true;
    } catch (const Error& error) {
      if (error.fault() != Fault::absent) throw;
      return false;
    }
  }

  // Repeats a call that needs a download until it succeeds, the caller leaves or the outage has lasted too long.
  void await(const Caller& caller, const std::function<void(const Wait&)>& call);
  // Tells the player why the game was refused something, once for each kind of failure.
  void report(const Error& error);

 private:
  void note_obstacle(const Error* error);

  Clock::duration limit_;
  std::function<void(const std::string&)> tell_;
  std::mutex mutex_;
  std::optional<Fault> obstacle_;
  std::set<Fault> reported_;
};

}  // namespace sprout::vfs
