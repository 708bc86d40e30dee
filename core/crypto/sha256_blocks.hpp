#pragma once

#include <cstdint>
#include <span>
#include <vector>

// SHA-256's compression of several inputs in step. OpenSSL has no call for that.
namespace sprout {

inline constexpr size_t kSha256Block = 64;

struct Sha256Lane {
  std::span<uint32_t, 8> state;
  const char* blocks;
};

struct Sha256Kernel {
  size_t fewest;  // lanes, below which a narrower kernel is quicker
  size_t most;
  // Takes this many blocks of each lane into its state.
  void (*compress)(std::span<const Sha256Lane> lanes, size_t blocks);
};

// Those that this processor can run, the widest first.
std::vector<Sha256Kernel> sha256_kernels();

}  // namespace sprout
