#pragma once

#include <map>
#include <string>

#include "core/bytes.hpp"

// The player's programs and their libraries as one zstd frame, in which they share what they have in common.
namespace sprout {

// By file name.
using Bundle = std::map<std::string, Bytes>;

inline constexpr uint8_t kBundleFormat = 1;
inline constexpr uint64_t kMaxBundleSize = 256'000'000;  // decoded

// Only that of a file directly in a folder: both functions below refuse any other.
bool is_bundle_name(std::string_view name);
Bytes encode_bundle(const Bundle& files, int level);
Bundle decode_bundle(ByteView bytes);

}  // namespace sprout
