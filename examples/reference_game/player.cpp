#include "player.hpp"

#include <cmath>
#include <numbers>

namespace meadow {
namespace {

constexpr double kEdge = 110;  // the view never reaches the end of the world
constexpr double kPace = 30;
constexpr double kDegree = std::numbers::pi / 180;

}  // namespace

// The standard distributions differ between libraries, and a seed should name one route everywhere.
double Player::between(double low, double high) { return low + (high - low) * std::ldexp(random_(), -32); }

bool Player::is_inside(sprout_point place) const {
  return std::abs(place.x - size_ / 2) < size_ / 2 - kEdge && std::abs(place.y - size_ / 2) < size_ / 2 - kEdge;
}

sprout_point Player::random_place() { return {between(kEdge, size_ - kEdge), between(kEdge, size_ - kEdge)}; }

void Player::steer(double x, double y, double speed) {
  const double scale = x == 0 && y == 0 ? 0 : speed / std::hypot(x, y);
  velocity = {x * scale, y * scale};
}

void Player::roam(double seconds) {
  const bool still = velocity.x == 0 && velocity.y == 0;
  if ((until_turn_ -= seconds) > 0 && !still) return;
  until_turn_ = between(5, 20);
  const double side = between(-1, 1);
  const double turn = still ? between(0, 360) : std::copysign(between(20, 120), side);
  const double heading = std::atan2(velocity.y, velocity.x) + turn * kDegree;
  steer(std::cos(heading), std::sin(heading), kRidingSpeed);
}

void Player::pace() {
  const double offset = position.x - size_ / 2;
  if (velocity.x == 0 || std::abs(offset) > kPace) steer(offset > 0 ? -1 : 1, 0, kRidingSpeed);
}

void Player::advance(double seconds) {
  const sprout_point next = {position.x + velocity.x * seconds, position.y + velocity.y * seconds};
  if (is_inside(next)) {
    position = next;
  } else {
    velocity = {};
  }
}

}  // namespace meadow
