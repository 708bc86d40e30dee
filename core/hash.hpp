#pragma once

#include <array>
#include <cstring>
#include <functional>

#include "core/bytes.hpp"
#include "core/error.hpp"

namespace sprout {

template <size_t N>
struct Digest {
  std::array<char, N> bytes{};

  static Digest from(ByteView raw) {
    if (raw.size() != N) fail(Fault::corrupt, "expected a hash of {} bytes, found {}", N, raw.size());
    Digest digest;
    std::memcpy(digest.bytes.data(), raw.data(), N);
    return digest;
  }
  ByteView view() const { return {bytes.data(), N}; }
  std::string hex() const { return to_hex(view()); }
  // The first eight bytes, for tables.
  uint64_t head() const {
    uint64_t value = 0;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
  bool operator==(const Digest& other) const { return std::memcmp(bytes.data(), other.bytes.data(), N) == 0; }
  // Equality takes no call, and most locations that are compared lie in one pack.
  std::strong_ordering operator<=>(const Digest& other) const {
    return *this == other ? std::strong_ordering::equal : view() <=> other.view();
  }
};

// SHA-256: names chunks and documents, and is what trust rests on. Computed by core/crypto.
using Hash = Digest<32>;

// XXH3-128: names packs. Trust never rests on it, as each chunk in a pack is checked by its Hash.
using PackId = Digest<16>;
PackId pack_id(ByteView pack);

// The first six bytes of a Hash, by which deltas name chunks. A collision costs a download, never a wrong byte.
enum class ShortHash : uint64_t {};
inline constexpr size_t kShortHashSize = 6;
inline ShortHash short_hash(uint64_t head) { return ShortHash{head & ((uint64_t{1} << 8 * kShortHashSize) - 1)}; }
inline ShortHash short_hash(const Hash& hash) { return short_hash(hash.head()); }

// XXH3-64: catches accidents, at memory speed.
uint64_t checksum(ByteView bytes, uint64_t seed = 0);

}  // namespace sprout

template <size_t N>
struct std::hash<sprout::Digest<N>> {
  size_t operator()(const sprout::Digest<N>& digest) const noexcept { return static_cast<size_t>(digest.head()); }
};
