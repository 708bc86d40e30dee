#include "downloader/sources/throttle.hpp"

#include "core/install/play_mark.hpp"
#include "core/speed_cap.hpp"

namespace sprout::downloader {
namespace {

constexpr std::chrono::milliseconds kLookInterval{100};

}  // namespace

Throttle::State Throttle::state() {
  const std::lock_guard lock(mutex_);
  if (const Clock::time_point now = Clock::now(); now >= next_look_) {
    next_look_ = now + kLookInterval;
    try {
      const Settings settings = load_settings(paths_);
      saved_.in_play = is_any_playing(paths_);
      saved_.cap = saved_.in_play ? settings.cap_in_play : settings.cap_out_of_play;
      if (saved_.cap != 0) saved_.cap = std::max(saved_.cap, kLowestSpeedCap);
    } catch (const Error&) {  // the last caps hold; commands report settings that cannot be read
    }
  }
  State state = saved_;
  for (const Limit& switches : held_) state.switches = state.switches.and_also(switches);
  return state;
}

std::shared_ptr<void> Throttle::hold(Limit switches) {
  const std::lock_guard lock(mutex_);
  return {nullptr, [this, held = held_.insert(held_.end(), switches)](void*) {
            const std::lock_guard releasing(mutex_);
            held_.erase(held);
          }};
}

}  // namespace sprout::downloader
