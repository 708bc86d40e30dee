#pragma once

#include "core/hash.hpp"

namespace sprout {

// Names the launcher, window and downloader for one platform. Their bundle (core/format/bundle.hpp) is a pack of its
// own, so it travels like any other content.
struct ProgramsRef {
  Hash hash;
  PackId pack;
  uint32_t size = 0;

  bool operator==(const ProgramsRef&) const = default;
};

}  // namespace sprout
