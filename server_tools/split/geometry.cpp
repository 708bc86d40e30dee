#include "server_tools/split/geometry.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace sprout::ops {

Matrix Matrix::of(const Point& translation, const std::array<double, 4>& rotation, const Point& scale) {
  const auto [x, y, z, w] = rotation;
  const std::array<Point, 3> axes = {Point{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)},
                                     Point{2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)},
                                     Point{2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)}};
  Matrix result;
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 3; ++column) result.m[column * 4 + row] = axes[column][row] * scale[column];
    result.m[12 + row] = translation[row];
  }
  return result;
}

Matrix Matrix::operator*(const Matrix& inner) const {
  Matrix result{{}};
  for (size_t i = 0; i < m.size(); ++i) {
    for (size_t k = 0; k < 4; ++k) result.m[i] += m[k * 4 + i % 4] * inner.m[i / 4 * 4 + k];
  }
  return result;
}

Point Matrix::operator*(const Point& point) const {
  Point result{};
  for (size_t row = 0; row < 3; ++row) {
    result[row] = m[row] * point[0] + m[4 + row] * point[1] + m[8 + row] * point[2] + m[12 + row];
  }
  return result;
}

Box Box::around(std::span<const float> coordinates) {
  Box box;
  for (size_t i = 0; i + 2 < coordinates.size(); i += 3)
    box.add(Point{coordinates[i], coordinates[i + 1], coordinates[i + 2]});
  return box;
}

void Box::add(const Point& point) {
  for (size_t axis = 0; axis < 3; ++axis) {
    if (!std::isfinite(point[axis])) fail(Fault::invalid, "a node's position is not a finite number");
    least[axis] = std::min(least[axis], point[axis]);
    most[axis] = std::max(most[axis], point[axis]);
  }
}

void Box::add(const Box& box, const Matrix& transform) {
  if (box.empty()) return;
  for (const double x : {box.least[0], box.most[0]}) {
    for (const double y : {box.least[1], box.most[1]}) {
      for (const double z : {box.least[2], box.most[2]}) add(transform * Point{x, y, z});
    }
  }
}

void Box::sweep(const Box& offsets) {
  if (empty() || offsets.empty()) return;
  for (size_t axis = 0; axis < 3; ++axis) {
    least[axis] += std::min(0.0, offsets.least[axis]);
    most[axis] += std::max(0.0, offsets.most[axis]);
  }
}

}  // namespace sprout::ops
