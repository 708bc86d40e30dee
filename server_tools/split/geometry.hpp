#pragma once

#include <array>
#include <cmath>
#include <span>

namespace sprout::ops {

using Point = std::array<double, 3>;

// An affine transform, by columns, as glTF stores it.
struct Matrix {
  std::array<double, 16> m = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

  // `rotation` is a quaternion: x, y, z, w.
  static Matrix of(const Point& translation, const std::array<double, 4>& rotation, const Point& scale);
  Matrix operator*(const Matrix& inner) const;
  Point operator*(const Point& point) const;
};

// Along the axes. It starts out empty.
struct Box {
  Point least = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Point most = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  // `coordinates` are x, y, z, x, y, z...
  static Box around(std::span<const float> coordinates);
  bool empty() const { return least[0] > most[0]; }
  void add(const Point& point);
  void add(const Box& box, const Matrix& transform = {});
  // Grows to hold itself moved by any offset in `offsets`.
  void sweep(const Box& offsets);
};

}  // namespace sprout::ops
