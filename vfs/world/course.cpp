#include "vfs/world/course.hpp"

#include <algorithm>
#include <cmath>

namespace sprout::world {
namespace {

constexpr double kLaterLookaheads = 2.5;
constexpr double kTurnShare = 0.5;  // of the way covered in the lookahead, by which a turn may take the player aside
constexpr double kHorizonLookaheads = 5;  // beyond this, the player has probably turned
constexpr int kSamples = 10;
constexpr double kFading = 0.87;  // from one sample to the next
constexpr double kGrazed = 0.01;

double length(double x, double y) { return std::sqrt(x * x + y * y); }
Point centre(const Box& box) { return {(box.low.x + box.high.x) / 2, (box.low.y + box.high.y) / 2}; }

}  // namespace

double Box::distance(Point point) const {
  return length(point.x - std::clamp(point.x, low.x, high.x), point.y - std::clamp(point.y, low.y, high.y));
}

int16_t precedence(Band band, double worth) {
  constexpr double kSteps = 400;  // for each factor of e
  constexpr double kHalfBand = 6'999;
  return static_cast<int16_t>(static_cast<int>(band) + std::clamp(kSteps * std::log(worth), -kHalfBand, kHalfBand));
}

Course::Course(Point position, Point velocity, double lookahead, double reach)
    : position_(position), velocity_(velocity), speed_(length(velocity.x, velocity.y)), lookahead_(lookahead) {
  if (speed_ * lookahead_ > reach) lookahead_ = reach / speed_;
}

Point Course::at(double seconds) const {
  return {position_.x + velocity_.x * seconds, position_.y + velocity_.y * seconds};
}

Box Course::bounds(double radius) const {
  const Point end = at(lookahead_ * kLaterLookaheads);
  radius += speed_ * lookahead_ * kTurnShare;
  return {{std::min(position_.x, end.x) - radius, std::min(position_.y, end.y) - radius},
          {std::max(position_.x, end.x) + radius, std::max(position_.y, end.y) + radius}};
}

// From about the point where the next seconds' way passes closest.
double Course::distance(const Box& box, double seconds) const {
  const double now = box.distance(position_);
  if (speed_ == 0) return now;
  const Point middle = centre(box);
  const double abreast =
      ((middle.x - position_.x) * velocity_.x + (middle.y - position_.y) * velocity_.y) / (speed_ * speed_);
  return std::min(now, box.distance(at(std::clamp(abreast, 0.0, seconds))));
}

std::optional<Band> Course::band(const Box& box, double radius) const {
  if (distance(box, lookahead_) < radius) return Band::soon;
  if (distance(box, lookahead_ * kLaterLookaheads) < radius + speed_ * lookahead_ * kTurnShare) return Band::later;
  return std::nullopt;
}

double Course::coverage(const Box& box, double radius) const {
  const Point middle = centre(box);
  const double side = std::sqrt(box.area());
  double sum = 0;
  double weights = 0;
  double weight = 1;
  for (int sample = 0; sample < kSamples; ++sample, weight *= kFading) {
    const Point then = at(lookahead_ * kHorizonLookaheads * (sample + 0.5) / kSamples);
    sum += weight * std::clamp((radius - length(middle.x - then.x, middle.y - then.y)) / side + 0.5, 0.0, 1.0);
    weights += weight;
  }
  // What is only grazed still ranks by how near it is.
  return sum / weights + kGrazed * side / (side + box.distance(position_));
}

}  // namespace sprout::world
