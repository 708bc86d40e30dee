#pragma once

#include "core/error.hpp"

namespace sprout {

// BinaryReader::require for a decoder that reads bits, and so has no such reader. Give it what is being read:
//
//   constexpr Require require{"a zstd frame"};
struct Require {
  const char* what;

  void operator()(bool holds) const {
    if (!holds) [[unlikely]]
      refuse();
  }

 private:
  [[noreturn]] void refuse() const { fail(Fault::corrupt, "{} is damaged", what); }
};

}  // namespace sprout
