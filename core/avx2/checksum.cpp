#include "core/avx2/checksum.hpp"

#include <immintrin.h>

// xxHash's own choice of instructions is only in its shared library, and games get the static one.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace sprout::avx2 {

uint64_t checksum(const char* bytes, size_t size, uint64_t seed) {
  const uint64_t result = XXH3_64bits_withSeed(bytes, size, seed);
  _mm256_zeroupper();  // GCC leaves this out under xxHash's pragmas, and SHA-256 then runs at under half its speed
  return result;
}

}  // namespace sprout::avx2
