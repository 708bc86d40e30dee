#include "core/hash.hpp"

#include <xxhash.h>

#include <bit>

namespace sprout {

static_assert(std::endian::native == std::endian::little, "formats are read in place as little-endian");

uint64_t checksum(ByteView bytes, uint64_t seed) { return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed); }

}  // namespace sprout
