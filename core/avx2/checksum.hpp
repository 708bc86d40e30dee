#pragma once

#include <cstddef>
#include <cstdint>

// Compiled for AVX2, so it includes nothing whose inline functions the linker might pick for other callers.
namespace sprout::avx2 {

uint64_t checksum(const char* bytes, size_t size, uint64_t seed);

}  // namespace sprout::avx2
