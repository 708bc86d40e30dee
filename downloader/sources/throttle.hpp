#pragma once

#include <list>
#include <mutex>

#include "core/format/install.hpp"
#include "core/units.hpp"

namespace sprout::downloader {

struct Limit {
  uint64_t rate = 0;  // bytes a second; 0 for any
  bool cut = false;   // every request fails, as in an outage

  Limit and_also(const Limit& other) const {
    return {rate == 0 || other.rate == 0 ? rate + other.rate : std::min(rate, other.rate), cut || other.cut};
  }
};

inline Error network_cut() { return {Fault::network, "the network is cut by a switch of 'sprout top'"}; }

// How fast sproutd may download: by the player's saved speed caps, and by debug switches, which are never saved.
// Thread-safe.
class Throttle {
 public:
  struct State {
    bool in_play = false;
    uint64_t cap = 0;  // the player's, of the two, that applies now
    Limit switches;

    Limit limit() const { return switches.and_also({cap}); }
  };

  explicit Throttle(InstallPaths paths) : paths_(std::move(paths)) {}

  // Looks at the disk at most ten times a second.
  State state();
  // The switches are on until the result is dropped.
  std::shared_ptr<void> hold(Limit switches);

 private:
  InstallPaths paths_;
  std::mutex mutex_;
  State saved_;
  Clock::time_point next_look_;
  std::list<Limit> held_;
};

}  // namespace sprout::downloader
