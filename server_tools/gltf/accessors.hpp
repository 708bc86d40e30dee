#pragma once

#include <span>

#include "server_tools/gltf/document.hpp"

namespace sprout::ops {

// An accessor's values, side by side, however the file interleaved them or left some out.
struct Elements {  // NOLINT(bugprone-exception-escape): Json's destructor allocates
  Json accessor;   // its types and name, with no word on where it lies
  size_t components = 0;
  size_t size = 0;  // of one element
  Bytes bytes;

  // In the narrowest type that every loader reads.
  static Elements of_indices(std::span<const uint32_t> indices, size_t vertices);

  size_t count() const { return bytes.size() / size; }
  ByteView at(size_t index) const { return ByteView(bytes).substr(index * size, size); }
  // These elements alone, with their own bounds.
  Elements pick(std::span<const uint32_t> indices) const;
  // Every component, scaled if the accessor is normalised. Refuses one that is not finite.
  std::vector<float> floats() const;
  // Refuses one that is not below `limit`.
  std::vector<uint32_t> indices(size_t limit) const;
};

Elements read_accessor(const Gltf& gltf, const Json& index);
// Returns its index.
size_t add_accessor(Gltf& gltf, Elements elements);

}  // namespace sprout::ops
