#pragma once

#include <functional>

#include "core/format/json.hpp"

namespace sprout::ops {

// A glTF 2.0 file as its own JSON, so that what Sprout has no reason to touch stays exactly as it is.
struct Gltf {
  Json json;
  std::vector<Bytes> buffers;
};

enum class GltfForm { binary, text };  // .glb and .gltf

inline GltfForm form_of(ByteView file) { return file.starts_with("glTF") ? GltfForm::binary : GltfForm::text; }
bool is_gltf(ByteView head);

// `read_outside` gets the relative path of each buffer that is a file of its own. Refuses extensions that may hold
// references which a rewrite would break.
Gltf read_gltf(ByteView file, const std::function<Bytes(const std::string&)>& read_outside);
// Sets the document's one buffer.
Bytes write_gltf(Json json, ByteView buffer, GltfForm form);

[[noreturn]] void fail_gltf(std::string_view cause);
// Runs `work`, where a missing or mistyped property means a damaged file.
template <class Work>
auto reading_gltf(const Work& work) {
  try {
    return work();
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    fail_gltf(cause.substr(cause.find(' ') + 1, 200));
  }
}

// A list that may be left out.
const Json& list_in(const Json& object, const char* key);
template <class Visit>
void each_in(Json& object, const char* key, const Visit& visit) {
  if (!object.contains(key)) return;
  for (Json& item : object[key]) visit(item);
}
// A property that counts something or refers to it.
size_t to_index(const Json& number);
// The item of the list `key` that `index` refers to.
const Json& item_in(const Json& object, const char* key, const Json& index);

ByteView view_bytes(const Gltf& gltf, const Json& view_index);
// Empty for an image that is a file of its own.
std::optional<Bytes> embedded_image(const Gltf& gltf, const Json& image);
// The relative path that a URI names.
std::string uri_path(std::string_view uri);

}  // namespace sprout::ops
