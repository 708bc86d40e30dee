#pragma once

#include <map>

#include "server_tools/gltf/accessors.hpp"

namespace sprout::ops {

// Visits the accessor index of each of a primitive's attributes, those of its morph targets too.
void each_attribute(Json& primitive, const std::function<void(Json&)>& visit);

// Writes a document that was derived from `source`, with only the bytes that it still uses.
class Repacker {
 public:
  explicit Repacker(const Gltf& source) : source_(source) {}

  // Returns its index in the result.
  size_t add_view(ByteView bytes, Json view = Json::object());
  // `json` refers to the source's accessors, and to views from add_view.
  Bytes write(Json json, GltfForm form);

 private:
  enum class Use { other = 0, vertices = 34962, indices = 34963 };
  void take(Json& accessor, Use use);

  const Gltf& source_;
  std::map<std::pair<size_t, Use>, size_t> taken_;
  Json accessors_;
  Json views_;
  Bytes buffer_;
};

}  // namespace sprout::ops
