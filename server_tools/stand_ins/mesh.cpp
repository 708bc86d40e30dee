#include "server_tools/stand_ins/mesh.hpp"

#include <meshoptimizer.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "server_tools/gltf/repack.hpp"
#include "server_tools/stand_ins/jpeg.hpp"
#include "server_tools/stand_ins/ktx2.hpp"
#include "server_tools/stand_ins/png.hpp"

namespace sprout::ops {
namespace {

using Indices = std::vector<uint32_t>;

constexpr int kTriangles = 4;
constexpr size_t kLeastTriangles = 24;
constexpr float kMaxError = 0.1F;  // of the mesh's extent

// The gentlest way that comes near the target. An open border stays if it can, so that terrain cells still meet.
Indices simplify(const Indices& indices, const std::vector<float>& positions, size_t target) {
  constexpr size_t kStride = 3 * sizeof(float);
  const size_t vertices = positions.size() / 3;
  Indices best = indices;
  for (int way = 0; way < 3 && best.size() > target + (way == 0 ? 0 : target / 2); ++way) {
    Indices out(indices.size());
    out.resize(way == 2 ? meshopt_simplifySloppy(out.data(), indices.data(), indices.size(), positions.data(), vertices,
                                                 kStride, target, kMaxError, nullptr)
                        : meshopt_simplify(out.data(), indices.data(), indices.size(), positions.data(), vertices,
                                           kStride, target, kMaxError,
                                           way == 0 ? unsigned{meshopt_SimplifyLockBorder} : 0U, nullptr));
    if (!out.empty() && out.size() < best.size()) best = std::move(out);
  }
  return best;
}

// Renumbers vertices in order of first use, with one number for those of equal identity. Returns the old numbers.
template <class Identity>
Indices renumber(Indices& indices, const Identity& identity) {
  std::unordered_map<decltype(identity(0)), uint32_t> numbers;
  Indices old;
  for (uint32_t& index : indices) {
    const auto [found, is_new] = numbers.try_emplace(identity(index), static_cast<uint32_t>(old.size()));
    if (is_new) old.push_back(index);
    index = found->second;
  }
  return old;
}

class Simplifier {
 public:
  Simplifier(Gltf& gltf, uint32_t percent) : gltf_(gltf), percent_(percent) {}

  void reduce(Json& primitive) {
    if (primitive.value("mode", kTriangles) != kTriangles || !primitive.at("attributes").contains("POSITION")) return;
    const Elements& positions = elements(primitive["attributes"]["POSITION"]);
    Indices indices = triangles(primitive, positions.count());
    const size_t target = std::max(kLeastTriangles, indices.size() / 3 * percent_ / 100) * 3;
    if (indices.size() <= target) return;

    std::vector<std::pair<Json*, const Elements*>> attributes;
    each_attribute(primitive, [&](Json& accessor) { attributes.emplace_back(&accessor, &elements(accessor)); });
    const auto differs = [&](const auto& attribute) { return attribute.second->count() != positions.count(); };
    if (positions.components != 3 || std::ranges::any_of(attributes, differs))
      fail_gltf("a mesh's attributes do not match");
    const auto same = [](uint32_t index) { return index; };
    const Indices used = renumber(indices, same);
    Indices vertices = renumber(indices, [&](uint32_t index) {
      Bytes vertex;
      for (const auto& attribute : attributes) vertex += attribute.second->at(used[index]);
      return vertex;
    });
    for (uint32_t& vertex : vertices) vertex = used[vertex];

    indices = simplify(indices, positions.pick(vertices).floats(), target);
    Indices kept = renumber(indices, same);
    for (uint32_t& vertex : kept) vertex = vertices[vertex];
    for (const auto& [accessor, all] : attributes) *accessor = add_accessor(gltf_, all->pick(kept));
    primitive["indices"] = add_accessor(gltf_, Elements::of_indices(indices, kept.size()));
  }

 private:
  const Elements& elements(const Json& accessor) {
    const auto known = read_.find(accessor.get<size_t>());
    if (known != read_.end()) return known->second;
    return read_[accessor.get<size_t>()] = read_accessor(gltf_, accessor);
  }

  Indices triangles(const Json& primitive, size_t vertices) const {
    Indices indices = primitive.contains("indices") ? read_accessor(gltf_, primitive["indices"]).indices(vertices)
                                                    : Indices(vertices);
    if (!primitive.contains("indices")) std::iota(indices.begin(), indices.end(), 0);
    indices.resize(indices.size() / 3 * 3);
    return indices;
  }

  Gltf& gltf_;
  uint32_t percent_;
  std::map<size_t, Elements> read_;  // primitives often share their vertices
};

Bytes smaller_image(const Bytes& image, uint32_t pixels) {
  const StandInRule rule{.kind = StandInRule::Kind::smaller_image, .pixels = pixels};
  try {
    const auto make = is_png(image)    ? png_stand_in
                      : is_jpeg(image) ? jpeg_stand_in
                      : is_ktx2(image) ? ktx2_stand_in
                                       : nullptr;
    Bytes smaller = make != nullptr ? make(image, rule) : image;
    return smaller.size() < image.size() / 2 ? smaller : image;
  } catch (const Error&) {  // the triangles are still worth saving
    return image;
  }
}

[[noreturn]] Bytes refuse_outside(const std::string& path) {
  fail(Fault::invalid, "its geometry lies in {}, which would not match a simpler mesh; export it as one .glb", path);
}

}  // namespace

Bytes mesh_stand_in(ByteView file, const StandInRule& rule) {
  return reading_gltf([&] {
    Gltf gltf = read_gltf(file, refuse_outside);
    Json scene = gltf.json;
    Simplifier simplifier(gltf, rule.percent);
    each_in(scene, "meshes",
            [&](Json& mesh) { each_in(mesh, "primitives", [&](Json& primitive) { simplifier.reduce(primitive); }); });
    Repacker packed(gltf);
    each_in(scene, "images", [&](Json& image) {
      const std::optional<Bytes> embedded = embedded_image(gltf, image);
      if (!embedded) return;
      if (const std::string uri = image.value("uri", ""); !uri.empty() && !image.contains("mimeType")) {
        image["mimeType"] = is_png(*embedded)    ? "image/png"
                            : is_jpeg(*embedded) ? "image/jpeg"
                                                 : uri.substr(5, uri.find(';') - 5);
      }
      image.erase("uri");
      image["bufferView"] = packed.add_view(smaller_image(*embedded, rule.pixels));
    });
    return packed.write(std::move(scene), form_of(file));
  });
}

}  // namespace sprout::ops
