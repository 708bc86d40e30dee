#include "server_tools/split/placement.hpp"

#include <numeric>

namespace sprout::ops {
namespace {

constexpr double kSlack = 1.001;  // a terrain tile of exactly one cell is not larger for its rounding
constexpr double kMaxCell = 1e9;

bool is_wider(const Box& box, double largest) {
  return std::max(box.most[0] - box.least[0], box.most[2] - box.least[2]) > largest * kSlack;
}

const Json::json_pointer& light_of_node() {
  static const Json::json_pointer pointer("/extensions/KHR_lights_punctual/light");
  return pointer;
}

bool only_groups(const Scene& scene, size_t index) {
  const Json& node = scene.node(index);
  return !node.contains("mesh") && !node.contains("camera") && !node.contains(light_of_node()) &&
         !scene.nodes[index].is_joint && scene.nodes[index].channels.empty();
}

// The sun and the camera matter wherever the player is.
bool is_everywhere(const Scene& scene, size_t index) {
  const Json& node = scene.node(index);
  if (!node.contains(light_of_node())) return node.contains("camera");
  const Json& lights = scene.gltf.json.at("extensions").at("KHR_lights_punctual");
  return item_in(lights, "lights", node[light_of_node()]).at("type") == "directional";
}

// For each node, the top node of its object; none for a group that is opened.
std::vector<std::optional<size_t>> find_objects(const Scene& scene, double largest) {
  std::vector<std::optional<size_t>> tops(scene.nodes.size());
  for (const size_t index : scene.order) {
    const SceneNode& node = scene.nodes[index];
    if (node.parent) tops[index] = tops[*node.parent];
    if (!tops[index] && !(only_groups(scene, index) && is_wider(node.bounds, largest))) tops[index] = index;
  }
  return tops;
}

// Objects that must lie in one file: a skinned mesh and its joints.
class Unions {
 public:
  explicit Unions(size_t count) : leaders_(count) { std::iota(leaders_.begin(), leaders_.end(), 0); }

  size_t leader(size_t index) {
    while (leaders_[index] != index) index = leaders_[index] = leaders_[leaders_[index]];
    return index;
  }
  void unite(size_t one, size_t other) { leaders_[leader(one)] = leader(other); }

 private:
  std::vector<size_t> leaders_;
};

struct Object {
  std::vector<size_t> tops;
  Box bounds;
  bool has_mesh = false;
  bool everywhere = false;
};

int32_t cell_along(const Box& box, size_t axis, double cell_size) {
  const double cell = std::floor((box.least[axis] + box.most[axis]) / 2 / cell_size);
  if (std::abs(cell) > kMaxCell)
    fail(Fault::invalid, "an object lies more than {:.0f} cells out; give a larger --cell-size", kMaxCell);
  return static_cast<int32_t>(cell);
}

}  // namespace

Placement place_objects(const Scene& scene, double cell_size, double largest) {
  const std::vector<std::optional<size_t>> tops = find_objects(scene, largest);
  Unions unions(tops.size());
  for (const size_t index : scene.order) {
    for (const size_t joint : scene.joints_of(index))
      unions.unite(tops[joint].value_or(joint), tops[index].value_or(index));
  }
  std::map<size_t, Object> objects;
  for (const size_t index : scene.order) {
    const std::optional<size_t> top = tops[index];
    if (!top) continue;
    Object& object = objects[unions.leader(*top)];
    object.has_mesh |= scene.node(index).contains("mesh");
    object.everywhere |= is_everywhere(scene, index);
    if (*top != index) continue;
    object.tops.push_back(index);
    object.bounds.add(scene.nodes[index].bounds);
  }
  Placement placement;
  for (const auto& [leader, object] : objects) {
    const bool spans = is_wider(object.bounds, largest) || (object.everywhere && !object.has_mesh);
    std::vector<size_t>& place =
        spans ? placement.base
              : placement.cells[{cell_along(object.bounds, 0, cell_size), cell_along(object.bounds, 2, cell_size)}];
    place.insert(place.end(), object.tops.begin(), object.tops.end());
  }
  return placement;
}

}  // namespace sprout::ops
