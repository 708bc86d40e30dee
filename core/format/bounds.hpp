#pragma once

#include <cstdint>
#include <string_view>

#include "core/bytes.hpp"

// Limits, beside those of core/limits.hpp, that keep a few bytes from a server from standing for a lot of memory.
namespace sprout {

inline constexpr uint64_t kMaxNamesSize = 1'000'000'000;  // a release's paths and link targets together
inline constexpr uint64_t kMaxChunks = 100'000'000;       // of a release's real files
inline constexpr size_t kMaxLayoutDictionaries = 16;
inline constexpr size_t kMaxJsonValues = 500'000;

struct Entry;

// Counts a release's entries, and throws once they pass a limit.
class EntryTally {
 public:
  void add(const Entry& entry);

 private:
  uint64_t entries_ = 0;
  uint64_t bytes_ = 0;
  uint64_t names_ = 0;
};

// Never too few.
size_t count_json_values(ByteView text);
// Two bytes of JSON can take hundreds once parsed, so call this first.
void check_json_size(ByteView text, std::string_view what);

}  // namespace sprout
