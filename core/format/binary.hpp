#pragma once

#include <cstring>
#include <type_traits>

#include "core/hash.hpp"

// The building blocks of the binary formats: little-endian numbers, LEB128 varints, and counted bytes.
namespace sprout {

class BinaryWriter {
 public:
  template <class T>
  BinaryWriter& fixed(const T& value) {
    static_assert(std::has_unique_object_representations_v<T>);
    return raw({reinterpret_cast<const char*>(&value), sizeof value});
  }
  BinaryWriter& varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
    return *this;
  }
  BinaryWriter& raw(ByteView bytes) {
    bytes_ += bytes;
    return *this;
  }
  BinaryWriter& counted(ByteView bytes) { return varint(bytes.size()).raw(bytes); }

  ByteView view() const { return bytes_; }
  Bytes take() { return std::exchange(bytes_, {}); }
  // Keeps the room.
  void clear() { bytes_.clear(); }

 private:
  Bytes bytes_;
};

// Never reads out of bounds: damaged input throws, naming `what` was being read.
class BinaryReader {
 public:
  BinaryReader(ByteView bytes, const char* what) : rest_(bytes), what_(what) {}

  template <class T>
  T fixed() {
    static_assert(std::is_trivially_copyable_v<T>);
    T value;
    std::memcpy(&value, raw(sizeof value).data(), sizeof value);
    return value;
  }
  uint64_t varint() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64);
      const auto byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }
  // A varint of at most `max`, as a number or an enum.
  template <class T>
  T at_most(T max) {
    const uint64_t value = varint();
    require(value <= static_cast<uint64_t>(max));
    return static_cast<T>(value);
  }
  ByteView raw(uint64_t size) {
    require(size <= rest_.size());
    const ByteView bytes(rest_.data(), static_cast<size_t>(size));
    rest_.remove_prefix(bytes.size());
    return bytes;
  }
  ByteView counted() { return raw(varint()); }
  ByteView rest() { return raw(rest_.size()); }
  bool done() const { return rest_.empty(); }

  void require(bool holds) const {
    if (!holds) [[unlikely]] {
      refuse();
    }
  }
  // Reads a format's version byte.
  void version(uint8_t known);

 private:
  // Out of line, which leaves the rest small enough to inline.
  [[noreturn]] void refuse() const;

  ByteView rest_;
  const char* what_;
};

}  // namespace sprout
