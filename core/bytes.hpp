#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace sprout {

using Bytes = std::string;
using ByteView = std::string_view;

// The bytes [begin, end) of a file.
struct Range {
  uint64_t begin = 0;
  uint64_t end = std::numeric_limits<uint64_t>::max();

  uint64_t size() const { return end - begin; }
  auto operator<=>(const Range&) const = default;
};

inline constexpr Range kWholeFile;

std::string to_hex(ByteView bytes);
Bytes from_hex(std::string_view text);

}  // namespace sprout
