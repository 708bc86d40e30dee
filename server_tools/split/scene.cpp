#include "server_tools/split/scene.hpp"

#include <algorithm>
#include <map>

#include "server_tools/gltf/accessors.hpp"

namespace sprout::ops {
namespace {

constexpr std::array<double, 4> kNoRotation = {0, 0, 0, 1};

Matrix local_matrix(const Json& node) {
  if (node.contains("matrix")) return {node["matrix"].get<std::array<double, 16>>()};
  return Matrix::of(node.value("translation", Point{}), node.value("rotation", kNoRotation),
                    node.value("scale", Point{1, 1, 1}));
}

template <size_t N>
std::array<double, N> element(const std::vector<float>& values, size_t index, std::array<double, N> otherwise) {
  if ((index + 1) * N <= values.size()) std::copy_n(&values[index * N], N, otherwise.begin());
  return otherwise;
}

// Where each node's own parts lie.
class Surveyor {
 public:
  explicit Surveyor(const Scene& scene) : scene_(scene), gltf_(scene.gltf) {}

  Box own_bounds(size_t index) {
    const Json& node = scene_.node(index);
    const SceneNode& placed = scene_.nodes[index];
    Box box;
    if (node.contains("mesh")) {
      const Box mesh = mesh_bounds(node["mesh"]);
      for (const Matrix& transform : transforms(index)) box.add(mesh, transform);
    }
    if (box.empty() && placed.children.empty()) box.add(placed.world * Point{});
    return box;
  }

  // How far animations carry the node from where it rests.
  Box travel(size_t index) const {
    const SceneNode& placed = scene_.nodes[index];
    Box keys;
    for (const auto& [number, channel_number] : placed.channels) {
      const Json& animation = gltf_.json["animations"][number];
      const Json& channel = animation["channels"][channel_number];
      if (channel["target"].at("path") != "translation") continue;
      const Json& sampler = item_in(animation, "samplers", channel.at("sampler"));
      const std::vector<float> values = read_accessor(gltf_, sampler.at("output")).floats();
      const size_t step = sampler.value("interpolation", "") == "CUBICSPLINE" ? 3 : 1;  // tangents flank each value
      for (size_t key = step / 2; key < values.size() / 3; key += step) keys.add(element(values, key, Point{}));
    }
    const Point rest = placed.world * Point{};
    const Matrix above = placed.parent ? scene_.nodes[*placed.parent].world : Matrix();
    Box offsets;
    offsets.add(keys, Matrix::of({-rest[0], -rest[1], -rest[2]}, kNoRotation, {1, 1, 1}) * above);
    return offsets;
  }

 private:
  Box mesh_bounds(const Json& mesh) {
    const auto [known, is_new] = meshes_.try_emplace(to_index(mesh));
    if (!is_new) return known->second;
    for (const Json& primitive : list_in(item_in(gltf_.json, "meshes", mesh), "primitives")) {
      const Json& attributes = primitive.at("attributes");
      if (attributes.contains("POSITION"))
        known->second.add(Box::around(read_accessor(gltf_, attributes["POSITION"]).floats()));
    }
    return known->second;
  }

  std::vector<float> floats(const Json& object, const char* key) const {
    return object.contains(key) ? read_accessor(gltf_, object[key]).floats() : std::vector<float>();
  }

  // One for each time that the node's mesh is drawn.
  std::vector<Matrix> transforms(size_t index) const {
    static const Json::json_pointer instancing("/extensions/EXT_mesh_gpu_instancing/attributes");
    const Json& node = scene_.node(index);
    // A skinned mesh lies where its joints do, whatever its own node says.
    if (const std::vector<size_t> joints = scene_.joints_of(index); !joints.empty()) {
      const auto unbind = floats(item_in(gltf_.json, "skins", node["skin"]), "inverseBindMatrices");
      return {scene_.nodes[joints[0]].world * Matrix{element(unbind, 0, Matrix().m)}};
    }
    const Matrix& world = scene_.nodes[index].world;
    if (!node.contains(instancing)) return {world};
    const auto moves = floats(node[instancing], "TRANSLATION");
    const auto turns = floats(node[instancing], "ROTATION");
    const auto scales = floats(node[instancing], "SCALE");
    std::vector<Matrix> all(std::max({moves.size() / 3, turns.size() / 4, scales.size() / 3}));
    for (size_t i = 0; i < all.size(); ++i) {
      all[i] = world * Matrix::of(element(moves, i, Point{}), element(turns, i, kNoRotation),
                                  element(scales, i, Point{1, 1, 1}));
    }
    return all;
  }

  const Scene& scene_;
  const Gltf& gltf_;
  std::map<size_t, Box> meshes_;
};

void link_nodes(Scene& scene) {
  const auto reach = [&](const Json& number, std::optional<size_t> parent) {
    const Matrix local = local_matrix(item_in(scene.gltf.json, "nodes", number));
    const size_t index = to_index(number);
    SceneNode& node = scene.nodes[index];
    if (std::exchange(node.in_scene, true)) fail_gltf(fmt::format("node {} is in the scene twice", index));
    node.parent = parent;
    node.world = parent ? scene.nodes[*parent].world * local : local;
    (parent ? scene.nodes[*parent].children : scene.roots).push_back(index);
    scene.order.push_back(index);
  };
  for (const Json& root : list_in(scene.description, "nodes")) reach(root, std::nullopt);
  for (size_t next = 0; next < scene.order.size();) {
    const size_t parent = scene.order[next++];
    for (const Json& child : list_in(scene.node(parent), "children")) reach(child, parent);
  }
}

void note_motion(Scene& scene) {
  const Json& animations = list_in(scene.gltf.json, "animations");
  for (size_t animation = 0; animation < animations.size(); ++animation) {
    const Json& channels = list_in(animations[animation], "channels");
    for (size_t channel = 0; channel < channels.size(); ++channel) {
      const Json& target = channels[channel].at("target");
      if (!target.contains("node")) continue;
      item_in(scene.gltf.json, "nodes", target["node"]);
      scene.nodes[to_index(target["node"])].channels.emplace_back(animation, channel);
    }
  }
  for (const size_t index : scene.order) {
    for (const size_t joint : scene.joints_of(index)) scene.nodes[joint].is_joint = true;
  }
}

}  // namespace

Scene::Scene(const Gltf& source) : gltf(source), nodes(list_in(source.json, "nodes").size()) {
  if (list_in(gltf.json, "scenes").empty()) fail(Fault::invalid, "it has no scene to split");
  description = item_in(gltf.json, "scenes", gltf.json.value("scene", Json(0)));
  link_nodes(*this);
  description.erase("nodes");
  note_motion(*this);
  Surveyor surveyor(*this);
  for (auto index = order.rbegin(); index != order.rend(); ++index) {
    SceneNode& placed = nodes[*index];
    placed.bounds.add(surveyor.own_bounds(*index));
    placed.bounds.sweep(surveyor.travel(*index));
    if (placed.parent) nodes[*placed.parent].bounds.add(placed.bounds);
  }
}

std::vector<size_t> Scene::joints_of(size_t index) const {
  std::vector<size_t> joints;
  if (!node(index).contains("skin")) return joints;
  for (const Json& joint : list_in(item_in(gltf.json, "skins", node(index)["skin"]), "joints")) {
    joints.push_back(to_index(joint));
    if (joints.back() >= nodes.size() || !nodes[joints.back()].in_scene)
      fail_gltf("a skin's joint is not in the scene");
  }
  return joints;
}

}  // namespace sprout::ops
