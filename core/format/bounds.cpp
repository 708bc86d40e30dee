#include "core/format/bounds.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/format/manifest.hpp"

namespace sprout {

void EntryTally::add(const Entry& entry) {
  bytes_ += entry.size();
  names_ += (entry.spelling.empty() ? entry.key.size() - 2 : entry.spelling.size()) + entry.link_target.size();
  if (++entries_ > kMaxFiles || bytes_ > kMaxReleaseSize || names_ > kMaxNamesSize) {
    fail(Fault::corrupt,
         "the release passes the limit of {} entries, {} bytes or {} bytes of paths; tell the game's publisher",
         kMaxFiles, kMaxReleaseSize, kMaxNamesSize);
  }
}

size_t count_json_values(ByteView text) {
  return static_cast<size_t>(std::ranges::count_if(text, [](char c) { return c == ',' || c == '[' || c == '{'; }));
}

void check_json_size(ByteView text, std::string_view what) {
  if (count_json_values(text) > kMaxJsonValues) {
    fail(Fault::corrupt, "{} passes the limit of {} values", what, kMaxJsonValues);
  }
}

}  // namespace sprout
