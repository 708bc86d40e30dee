#include "server_tools/gltf/repack.hpp"

#include "server_tools/gltf/raw.hpp"

namespace sprout::ops {

void each_attribute(Json& primitive, const std::function<void(Json&)>& visit) {
  each_in(primitive, "attributes", visit);
  each_in(primitive, "targets", [&](Json& target) {
    for (Json& accessor : target) visit(accessor);
  });
}

size_t Repacker::add_view(ByteView bytes, Json view) {
  pad(buffer_, 4);
  view.update({{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", bytes.size()}});
  buffer_ += bytes;
  views_.push_back(std::move(view));
  return views_.size() - 1;
}

void Repacker::take(Json& accessor, Use use) {
  const auto [taken, is_new] = taken_.try_emplace({to_index(accessor), use}, accessors_.size());
  if (is_new) {
    Elements elements = read_accessor(source_, accessor);
    elements.accessor["count"] = elements.count();
    Json view = use == Use::other ? Json::object() : Json{{"target", static_cast<int>(use)}};
    if (use == Use::vertices && elements.size % 4 != 0) {
      Bytes aligned;
      for (size_t i = 0; i < elements.count(); ++i) pad(aligned.append(elements.at(i)), 4);
      view["byteStride"] = aligned.size() / elements.count();
      elements.bytes = std::move(aligned);
    }
    elements.accessor["bufferView"] = add_view(elements.bytes, std::move(view));
    accessors_.push_back(std::move(elements.accessor));
  }
  accessor = taken->second;
}

Bytes Repacker::write(Json json, GltfForm form) {
  const auto take_key = [&](Json& object, const char* key, Use use) {
    if (object.contains(key)) take(object[key], use);
  };
  each_in(json, "meshes", [&](Json& mesh) {
    each_in(mesh, "primitives", [&](Json& primitive) {
      each_attribute(primitive, [&](Json& accessor) { take(accessor, Use::vertices); });
      take_key(primitive, "indices", Use::indices);
    });
  });
  each_in(json, "skins", [&](Json& skin) { take_key(skin, "inverseBindMatrices", Use::other); });
  each_in(json, "animations", [&](Json& animation) {
    each_in(animation, "samplers", [&](Json& sampler) {
      for (const char* key : {"input", "output"}) take_key(sampler, key, Use::other);
    });
  });
  const Json::json_pointer instances("/extensions/EXT_mesh_gpu_instancing");
  each_in(json, "nodes", [&](Json& node) {
    if (node.contains(instances)) each_in(node[instances], "attributes", [&](Json& each) { take(each, Use::other); });
  });
  json.erase("accessors");
  json.erase("bufferViews");
  if (!accessors_.empty()) json["accessors"] = std::move(accessors_);
  if (!views_.empty()) json["bufferViews"] = std::move(views_);
  return write_gltf(std::move(json), buffer_, form);
}

}  // namespace sprout::ops
