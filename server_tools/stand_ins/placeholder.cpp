#include "server_tools/stand_ins/placeholder.hpp"

#include "server_tools/gltf/document.hpp"
#include "server_tools/stand_ins/jpeg.hpp"
#include "server_tools/stand_ins/png.hpp"

namespace sprout::ops {

Bytes image_placeholder(ByteView file, const StandInRule& /*rule*/) {
  constexpr ImageSize kSize{4, 4};
  const Image grey{kSize, std::vector(kSize.area(), Pixel{128, 128, 128, 255})};
  return is_png(file) ? encode_png(grey) : encode_jpeg(grey);
}

Bytes scene_placeholder(ByteView file, const StandInRule& /*rule*/) {
  const Json scene = Json::parse(
      R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"name": "placeholder"}]})");
  return write_gltf(scene, "", form_of(file));
}

}  // namespace sprout::ops
