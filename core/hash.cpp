#include "core/hash.hpp"

#include <xxhash.h>

#include <bit>

namespace sprout {

static_assert(std::endian::native == std::endian::little, "formats are read in place as little-endian");

PackId pack_id(ByteView pack) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(pack.data(), pack.size()));
  return PackId::from({reinterpret_cast<const char*>(canonical.digest), sizeof canonical.digest});
}

uint64_t checksum(ByteView bytes, uint64_t seed) { return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed); }

}  // namespace sprout
