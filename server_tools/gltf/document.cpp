#include "server_tools/gltf/document.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <cctype>

#include "server_tools/gltf/raw.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kMaxJsonDepth = 100;
constexpr uint32_t kVersion = 2;
constexpr size_t kHeaderSize = 12;
constexpr ByteView kBinaryChunk("BIN\0", 4);
constexpr std::string_view kBase64 = ";base64,";

// Those whose references to other objects are known, by the start of their names.
constexpr auto kKnownExtensions = std::to_array<std::string_view>(
    {"KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_dds", "KHR_lights_punctual",
     "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_xmp", "FB_ngon_encoding"});

const unsigned char* unsigned_bytes(ByteView bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }

Bytes data_of(std::string_view uri) {
  const size_t mark = uri.find(kBase64);
  if (mark == std::string_view::npos) fail_gltf("a data URI is not in base64");
  std::string text(uri.substr(mark + kBase64.size()));
  pad(text, 4, '=');
  Bytes bytes(text.size() / 4 * 3, '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), unsigned_bytes(text),
                                   static_cast<int>(text.size()));
  const size_t padding = text.size() - (text.find_last_not_of('=') + 1);
  if (size < 0 || padding > 2) fail_gltf("a data URI is not in base64");
  bytes.resize(static_cast<size_t>(size) - padding);
  return bytes;
}

std::string data_uri(ByteView bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(static_cast<size_t>(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), unsigned_bytes(bytes),
                                                  static_cast<int>(bytes.size()))));
  return fmt::format("data:application/octet-stream{}{}", kBase64, text);
}

// Copying JSON recurses.
void check_depth(const Json& json, size_t depth = 0) {
  if (depth > kMaxJsonDepth) fail_gltf("its JSON is nested too deeply");
  if (!json.is_structured()) return;
  for (const Json& item : json) check_depth(item, depth + 1);
}

void check_supported(const Json& json) {
  if (!json.contains("asset")) fail(Fault::invalid, "it is JSON, but not glTF");
  if (!json["asset"].value("version", "").starts_with("2."))
    fail(Fault::invalid, "it is not glTF 2.0; export it as that");
  for (const Json& used : list_in(json, "extensionsUsed")) {
    const auto name = used.get<std::string>();
    if (std::ranges::any_of(kKnownExtensions, [&](std::string_view known) { return name.starts_with(known); }))
      continue;
    fail(Fault::invalid, "it uses the glTF extension {}, which Sprout cannot rewrite; export it without", name);
  }
}

ByteView chunk_at(ByteView file, size_t offset) { return slice(file, offset + 8, load<uint32_t>(file, offset)); }

void append_chunk(Bytes& file, ByteView name, ByteView body, char filler) {
  const size_t start = file.size();
  file.append(4, '\0').append(name).append(body);
  pad(file, 4, filler);
  store(file, start, static_cast<uint32_t>(file.size() - start - 8));
}

}  // namespace

bool is_gltf(ByteView head) {
  const size_t first = head.find_first_not_of("\xef\xbb\xbf \t\r\n");
  return form_of(head) == GltfForm::binary || (first != ByteView::npos && head[first] == '{');
}

void fail_gltf(std::string_view cause) { fail(Fault::invalid, "it is a damaged glTF file ({})", cause); }

Gltf read_gltf(ByteView file, const std::function<Bytes(const std::string&)>& read_outside) {
  if (!is_gltf(file)) fail(Fault::invalid, "it is not a glTF file; export it as .glb or .gltf");
  const bool binary = form_of(file) == GltfForm::binary;
  if (binary && load<uint32_t>(file, 4) != kVersion) fail(Fault::invalid, "it is not glTF 2.0; export it as that");
  const ByteView text = binary ? chunk_at(file, kHeaderSize) : file;
  Gltf gltf{.json = Json::parse(text)};
  check_depth(gltf.json);
  check_supported(gltf.json);
  for (const Json& buffer : list_in(gltf.json, "buffers")) {
    const std::string uri = buffer.value("uri", "");
    if (!uri.empty()) {
      gltf.buffers.push_back(uri.starts_with("data:") ? data_of(uri) : read_outside(uri_path(uri)));
    } else if (binary && gltf.buffers.empty()) {
      gltf.buffers.emplace_back(chunk_at(file, kHeaderSize + 8 + text.size()));
    } else {
      fail_gltf("a buffer has no bytes");
    }
  }
  gltf.json.erase("buffers");
  return gltf;
}

Bytes write_gltf(Json json, ByteView buffer, GltfForm form) {
  if (buffer.size() > INT32_MAX / 4 * 3)
    fail(Fault::invalid, "the result passes the limit of 1.6 GB for one glTF file");
  if (!buffer.empty()) json["buffers"][0] = {{"byteLength", buffer.size()}};
  if (form == GltfForm::text) {
    if (!buffer.empty()) json["buffers"][0]["uri"] = data_uri(buffer);
    return to_text(json);
  }
  Bytes file = Bytes("glTF").append(bytes_of(kVersion)).append(4, '\0');
  append_chunk(file, "JSON", to_text(json), ' ');
  if (!buffer.empty()) append_chunk(file, kBinaryChunk, buffer, '\0');
  store(file, 8, static_cast<uint32_t>(file.size()));
  return file;
}

const Json& list_in(const Json& object, const char* key) {
  static const Json none = Json::array();
  const auto found = object.find(key);
  if (found != object.end() && !found->is_array()) fail_gltf(fmt::format("'{}' is not a list", key));
  return found != object.end() ? *found : none;
}

size_t to_index(const Json& number) {
  const auto value = number.get<double>();
  if (value < 0 || value > UINT32_MAX) fail_gltf(fmt::format("{} is not an index or a size", value));
  return static_cast<size_t>(value);
}

const Json& item_in(const Json& object, const char* key, const Json& index) {
  const Json& list = list_in(object, key);
  if (to_index(index) >= list.size()) fail_gltf(fmt::format("'{}' has no item {}", key, to_index(index)));
  return list[to_index(index)];
}

ByteView view_bytes(const Gltf& gltf, const Json& view_index) {
  const Json& view = item_in(gltf.json, "bufferViews", view_index);
  const size_t buffer = to_index(view.at("buffer"));
  if (buffer >= gltf.buffers.size()) fail_gltf(fmt::format("'buffers' has no item {}", buffer));
  return slice(gltf.buffers[buffer], to_index(view.value("byteOffset", Json(0))), to_index(view.at("byteLength")));
}

std::optional<Bytes> embedded_image(const Gltf& gltf, const Json& image) {
  if (image.contains("bufferView")) return Bytes(view_bytes(gltf, image["bufferView"]));
  const auto& uri = image.at("uri").get_ref<const std::string&>();
  return uri.starts_with("data:") ? std::optional(data_of(uri)) : std::nullopt;
}

std::string uri_path(std::string_view uri) {
  const auto is_digit = [](unsigned char c) { return std::isxdigit(c) != 0; };
  std::string path;
  for (; !uri.empty(); uri.remove_prefix(1)) {
    if (uri[0] == '%' && uri.size() > 2 && is_digit(uri[1]) && is_digit(uri[2])) {
      path += static_cast<char>(std::stoi(std::string(uri.substr(1, 2)), nullptr, 16));
      uri.remove_prefix(2);
    } else {
      path += uri[0] == '\\' ? '/' : uri[0];
    }
  }
  return path;
}

}  // namespace sprout::ops
