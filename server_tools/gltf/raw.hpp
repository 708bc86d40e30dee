#pragma once

#include <cstring>

#include "core/bytes.hpp"
#include "core/error.hpp"

namespace sprout::ops {

// The little-endian structures of the formats that are rewritten in place: glTF, textures and sounds.

inline ByteView slice(ByteView file, uint64_t offset, uint64_t size) {
  if (offset > file.size() || size > file.size() - offset) fail(Fault::invalid, "it is damaged or cut short");
  return file.substr(static_cast<size_t>(offset), static_cast<size_t>(size));
}

template <class T>
T load(ByteView file, uint64_t offset = 0) {
  T value;
  std::memcpy(&value, slice(file, offset, sizeof value).data(), sizeof value);
  return value;
}

template <class T>
ByteView bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
void store(Bytes& file, size_t offset, const T& value) {
  file.replace(offset, sizeof value, bytes_of(value));
}

inline void pad(Bytes& file, size_t alignment, char filler = 0) {
  file.append((alignment - file.size() % alignment) % alignment, filler);
}

}  // namespace sprout::ops
