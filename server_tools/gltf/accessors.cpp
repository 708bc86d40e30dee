#include "server_tools/gltf/accessors.hpp"

#include <algorithm>
#include <cmath>

#include "server_tools/gltf/raw.hpp"

namespace sprout::ops {
namespace {

constexpr int kUint16 = 5123;
constexpr int kUint32 = 5125;
constexpr uint64_t kMaxUnstoredSize = 200'000'000;  // of an accessor that is mostly zeros, and so not in the file

template <class T>
double load_number(ByteView bytes) {
  return static_cast<double>(load<T>(bytes));
}

struct Component {
  int type;
  size_t size;
  double (*load)(ByteView);
  double full_scale;
};

const Component& component_of(const Json& accessor) {
  static constexpr auto kComponents = std::to_array<Component>({{5120, 1, load_number<int8_t>, INT8_MAX},
                                                                {5121, 1, load_number<uint8_t>, UINT8_MAX},
                                                                {5122, 2, load_number<int16_t>, INT16_MAX},
                                                                {kUint16, 2, load_number<uint16_t>, UINT16_MAX},
                                                                {kUint32, 4, load_number<uint32_t>, 1},
                                                                {5126, 4, load_number<float>, 1}});
  for (const Component& component : kComponents) {
    if (accessor.at("componentType") == component.type) return component;
  }
  fail_gltf("an accessor has an unknown component type");
}

Elements describe(Json accessor) {
  static const std::map<std::string, std::pair<size_t, size_t>> shapes = {
      {"SCALAR", {1, 1}}, {"VEC2", {2, 1}}, {"VEC3", {3, 1}}, {"VEC4", {4, 1}},
      {"MAT2", {2, 2}},   {"MAT3", {3, 3}}, {"MAT4", {4, 4}}};
  const auto shape = shapes.find(accessor.at("type").get<std::string>());
  if (shape == shapes.end()) fail_gltf("an accessor has an unknown type");
  const auto [rows, columns] = shape->second;
  const size_t column_size = rows * component_of(accessor).size;
  for (const char* key : {"bufferView", "byteOffset", "sparse", "count"}) accessor.erase(key);
  // A matrix's columns start on multiples of four.
  return {std::move(accessor), rows * columns, columns > 1 ? (column_size + 3) / 4 * 4 * columns : column_size};
}

// `place` has a bufferView, and perhaps a byteOffset.
Bytes gather(const Gltf& gltf, const Json& place, uint64_t count, size_t size) {
  const Json& view = item_in(gltf.json, "bufferViews", place.at("bufferView"));
  const uint64_t stride = std::max(size, to_index(view.value("byteStride", Json(0))));
  const ByteView all = slice(view_bytes(gltf, place["bufferView"]), to_index(place.value("byteOffset", Json(0))),
                             count == 0 ? 0 : (count - 1) * stride + size);
  if (stride == size) return Bytes(all);
  Bytes bytes;
  for (size_t at = 0; at < all.size(); at += stride) bytes += all.substr(at, size);
  return bytes;
}

void apply_sparse(const Gltf& gltf, const Json& sparse, Elements& elements) {
  const size_t count = to_index(sparse.at("count"));
  Elements places = describe({{"type", "SCALAR"}, {"componentType", sparse.at("indices").at("componentType")}});
  places.bytes = gather(gltf, sparse["indices"], count, places.size);
  const Bytes values = gather(gltf, sparse.at("values"), count, elements.size);
  size_t next = 0;
  for (const size_t index : places.indices(elements.count())) {
    elements.bytes.replace(index * elements.size, elements.size, values, next++ * elements.size, elements.size);
  }
}

// Calls visit(which component, value as stored).
template <class Visit>
void each_value(const Elements& elements, const Visit& visit) {
  const Component& component = component_of(elements.accessor);
  for (size_t i = 0; i < elements.count(); ++i) {
    for (size_t c = 0; c < elements.components; ++c)
      visit(c, component.load(elements.at(i).substr(c * component.size)));
  }
}

}  // namespace

Elements Elements::of_indices(std::span<const uint32_t> indices, size_t vertices) {
  Elements elements = describe({{"type", "SCALAR"}, {"componentType", vertices < UINT16_MAX ? kUint16 : kUint32}});
  for (const uint32_t index : indices) elements.bytes += bytes_of(index).substr(0, elements.size);
  return elements;
}

Elements Elements::pick(std::span<const uint32_t> indices) const {
  Elements picked{accessor, components, size};
  for (const uint32_t index : indices) picked.bytes += at(index);
  if (!accessor.contains("min") && !accessor.contains("max")) return picked;
  std::vector<double> least(components, HUGE_VAL);
  std::vector<double> most(components, -HUGE_VAL);
  each_value(picked, [&](size_t c, double value) {
    least[c] = std::min(least[c], value);
    most[c] = std::max(most[c], value);
  });
  picked.accessor["min"] = least;
  picked.accessor["max"] = most;
  return picked;
}

std::vector<float> Elements::floats() const {
  const bool normalised = accessor.value("normalized", false);
  const double scale = component_of(accessor).full_scale;
  std::vector<float> values;
  each_value(*this, [&](size_t, double value) {
    if (!std::isfinite(value)) fail_gltf("a coordinate is not a finite number");
    values.push_back(static_cast<float>(normalised ? std::max(value / scale, -1.0) : value));
  });
  return values;
}

std::vector<uint32_t> Elements::indices(size_t limit) const {
  std::vector<uint32_t> values;
  each_value(*this, [&](size_t, double value) {
    if (std::isnan(value) || value < 0 || value >= static_cast<double>(limit)) fail_gltf("an index is out of range");
    values.push_back(static_cast<uint32_t>(value));
  });
  return values;
}

Elements read_accessor(const Gltf& gltf, const Json& index) {
  const Json& accessor = item_in(gltf.json, "accessors", index);
  Elements elements = describe(accessor);
  const uint64_t count = to_index(accessor.at("count"));
  const bool stored = accessor.contains("bufferView");
  if (count == 0 || (!stored && count * elements.size > kMaxUnstoredSize))
    fail_gltf("an accessor is empty or too large");
  elements.bytes = stored ? gather(gltf, accessor, count, elements.size) : Bytes(count * elements.size, '\0');
  if (accessor.contains("sparse")) apply_sparse(gltf, accessor["sparse"], elements);
  return elements;
}

size_t add_accessor(Gltf& gltf, Elements elements) {
  elements.accessor["count"] = elements.count();
  elements.accessor["bufferView"] = list_in(gltf.json, "bufferViews").size();
  gltf.json["bufferViews"].push_back({{"buffer", gltf.buffers.size()}, {"byteLength", elements.bytes.size()}});
  gltf.buffers.push_back(std::move(elements.bytes));
  gltf.json["accessors"].push_back(std::move(elements.accessor));
  return gltf.json["accessors"].size() - 1;
}

}  // namespace sprout::ops
