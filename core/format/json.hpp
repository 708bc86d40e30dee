#pragma once

#include <nlohmann/json.hpp>

#include "core/hash.hpp"

// What the JSON documents share: a "format" number, hashes as hex, and one way to fail. For .cpp files only.
namespace sprout {

using Json = nlohmann::json;

template <size_t N>
void to_json(Json& json, const Digest<N>& digest) {
  json = digest.hex();
}

template <size_t N>
void from_json(const Json& json, Digest<N>& digest) {
  digest = Digest<N>::from(from_hex(json.get<std::string>()));
}

// Text that may hold a path that is not UTF-8, such as a message, still prints.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <class Document>
Bytes encode_document(const Document& document, int format) {
  Json json = document;
  json["format"] = format;
  return to_text(json) + '\n';
}

template <class Document>
Document decode_document(ByteView text, int format, std::string_view what) {
  try {
    const Json json = Json::parse(text);
    if (json.at("format").get<int>() > format)
      fail(Fault::version, "{} is in a format that needs a newer Sprout", what);
    return json.get<Document>();
  } catch (const Json::parse_error& error) {
    // Its own message quotes the text, which may hold a password.
    fail(Fault::corrupt, "{} is damaged at byte {}", what, error.byte);
  } catch (const Json::exception& error) {
    fail(Fault::corrupt, "{} is damaged: {}", what, error.what());
  }
}

}  // namespace sprout

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

// Fields that a document lacks keep their defaults, so adding one needs no new format.
#define SPROUT_JSON NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT
