#pragma once

#include "server_tools/gltf/document.hpp"
#include "server_tools/split/geometry.hpp"

namespace sprout::ops {

struct SceneNode {
  bool in_scene = false;
  bool is_joint = false;
  std::optional<size_t> parent;
  std::vector<size_t> children;
  std::vector<std::pair<size_t, size_t>> channels;  // that animate it, by animation and channel
  Matrix world;
  Box bounds;  // in the world, with all below it
};

// The nodes of a file's default scene, and where they lie.
struct Scene {
  explicit Scene(const Gltf& source);

  const Json& node(size_t index) const { return gltf.json.at("nodes").at(index); }
  // The indexes of the joints of a node's skin, if it has one.
  std::vector<size_t> joints_of(size_t index) const;

  const Gltf& gltf;
  Json description;  // the scene's own JSON, less its nodes
  std::vector<size_t> roots;
  std::vector<size_t> order;     // parents before their children
  std::vector<SceneNode> nodes;  // as the file numbers them
};

}  // namespace sprout::ops
