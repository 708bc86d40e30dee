#include "core/hash.hpp"

#include <xxhash.h>

#include <bit>

#include "core/avx2/checksum.hpp"

namespace sprout {

static_assert(std::endian::native == std::endian::little, "formats are read in place as little-endian");

uint64_t checksum(ByteView bytes, uint64_t seed) {
#ifdef SPROUT_AVX2
  if (__builtin_cpu_supports("avx2")) return avx2::checksum(bytes.data(), bytes.size(), seed);
#endif
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace sprout
