#pragma once

#include "core/hash.hpp"

namespace sprout {

// Names the launcher, window and downloader for one platform, as one bundle (core/format/bundle.hpp).
struct ProgramsRef {
  Hash hash;
  uint64_t size = 0;

  bool operator==(const ProgramsRef&) const = default;
};

inline std::string programs_object(const Hash& hash) { return fmt::format("programs/{}.bin", hash.hex()); }

}  // namespace sprout
