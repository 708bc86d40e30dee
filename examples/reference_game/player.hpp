#pragma once

#include <sprout/world.h>

#include <random>

namespace meadow {

inline constexpr double kRidingSpeed = 8;
inline constexpr double kWalkingSpeed = 3;

// Where the player is, moved by the keys or by itself.
class Player {
 public:
  // Starts in the middle of a world of this width.
  Player(double world_size, uint32_t seed)
      : position{world_size / 2, world_size / 2}, size_(world_size), random_(seed) {}

  void steer(double x, double y, double speed);
  // Rides on, turning sharply and without warning every 5 to 20 seconds.
  void roam(double seconds);
  // Rides to and fro over the cell border where it started.
  void pace();
  void advance(double seconds);
  sprout_point random_place();

  sprout_point position;
  sprout_point velocity{};

 private:
  double between(double low, double high);
  bool is_inside(sprout_point place) const;

  double size_;
  std::mt19937 random_;
  double until_turn_ = 0;
};

}  // namespace meadow
