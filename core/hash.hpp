#pragma once

#include <array>
#include <bit>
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
  uint64_t head() const { return word_at(0); }
  bool operator==(const Digest& other) const { return std::memcmp(bytes.data(), other.bytes.data(), N) == 0; }
  // As memcmp orders them, without its call: maps of locations spend their time here.
  std::strong_ordering operator<=>(const Digest& other) const {
    for (size_t next = 0; next < N; next += sizeof(uint64_t)) {
      const size_t at = next + sizeof(uint64_t) <= N ? next : N - sizeof(uint64_t);
      const uint64_t differing = word_at(at) ^ other.word_at(at);
      if (differing == 0) continue;
      const size_t first = at + static_cast<size_t>(std::countr_zero(differing)) / 8;
      return static_cast<uint8_t>(bytes[first]) <=> static_cast<uint8_t>(other.bytes[first]);
    }
    return std::strong_ordering::equal;
  }

 private:
  uint64_t word_at(size_t offset) const {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data() + offset, sizeof word);
    return word;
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
