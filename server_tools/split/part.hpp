#pragma once

#include <set>
#include <span>

#include "server_tools/split/scene.hpp"

namespace sprout::ops {

// Some of a scene's objects, as a .glb of their own.
struct Part {
  Bytes file;
  std::set<size_t> images;  // that it uses, as the scene numbers them
};

// Takes the objects under `tops` and what they use, with the groups above them. `image_uri` says where an image lies.
Part extract_part(const Scene& scene, std::span<const size_t> tops,
                  const std::function<std::string(size_t)>& image_uri);

}  // namespace sprout::ops
