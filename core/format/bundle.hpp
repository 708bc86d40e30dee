#pragma once

#include <map>
#include <string>

#include "core/bytes.hpp"

// The player's programs and their libraries as one zstd frame, in which they share what they have in common.
namespace sprout {

// By file name.
using Bundle = std::map<std::string, Bytes>;

inline constexpr uint64_t kMaxBundleSize = 256'000'000;  // decoded

Bytes encode_bundle(const Bundle& files, int level);
// Refuses a name that is not that of a file directly in a folder.
Bundle decode_bundle(ByteView bytes);

}  // namespace sprout
