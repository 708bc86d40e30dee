#pragma once

#include <sprout/world.h>

#include <optional>

// Where the player is going, and what that makes a piece of ground worth. Pure geometry.
namespace sprout::world {

using Point = sprout_point;

struct Box {
  Point low;
  Point high;

  double distance(Point point) const;
  double area() const { return (high.x - low.x) * (high.y - low.y); }
};

// Precedences come in bands, so that no amount of detail goes before a hole. Within one, worth decides.
enum class Band : int16_t { later = -21'000, soon = -7'000, hinted = 7'000, coarsest = 21'000 };
int16_t precedence(Band band, double worth);

class Course {
 public:
  Course() = default;
  // `reach` is the farthest that anything is fetched ahead, however fast the player moves.
  Course(Point position, Point velocity, double lookahead, double reach);

  Point position() const { return position_; }
  // Where the player will be by the time a few requests are answered.
  Point shortly() const { return at(lookahead_ / 2); }
  double speed() const { return speed_; }
  // Holds all that `band` can name for this radius.
  Box bounds(double radius) const;
  // Band::soon if the box comes within the radius during the lookahead; Band::later if it may after a turn or a while.
  std::optional<Band> band(const Box& box, double radius) const;
  // The mean share of the box that will be within the radius, counting the near future most.
  double coverage(const Box& box, double radius) const;

 private:
  Point at(double seconds) const;
  double distance(const Box& box, double seconds) const;

  Point position_{};
  Point velocity_{};
  double speed_ = 0;
  double lookahead_ = 0;
};

}  // namespace sprout::world
