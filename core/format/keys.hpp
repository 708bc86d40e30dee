#pragma once

#include <vector>

#include "core/hash.hpp"

namespace sprout {

// A root key's word on who may sign a repo's channels, or on which root follows it. Each replaces the one before.
struct Grant {
  std::string repo;
  uint64_t number = 0;
  Digest<32> root;       // which signed this
  Digest<32> next_root;  // which signs the next: the same, unless the root is being replaced
  std::vector<Digest<32>> publishers;
  int64_t expires = 0;      // seconds since 1970
  uint64_t last_theft = 0;  // the number of the latest grant that revoked a stolen key
  std::string signature;    // hex

  bool operator==(const Grant&) const = default;
};

// Every grant of a repo, oldest first. Channels that are made later start from it.
inline constexpr const char* kGrantsObject = "keys.json";

Bytes signed_part(const Grant& grant);
Bytes encode_grants(const std::vector<Grant>& grants);
std::vector<Grant> decode_grants(ByteView text, std::string_view what);

}  // namespace sprout
