#include "core/glob.hpp"

#include <algorithm>

#include "core/path.hpp"

namespace sprout {
namespace {

// Wildcard matching in O(pattern x text): only the last star is ever retried. `take` removes one unit, a character or
// a name, from the front of a string and returns it.
template <class Take, class Matches>
bool wildcard(std::string_view pattern, std::string_view text, std::string_view star, const Take& take,
              const Matches& matches) {
  std::string_view retry_pattern;
  std::string_view retry_text;
  bool can_retry = false;
  while (!text.empty()) {
    const bool spent = pattern.empty();
    const std::string_view unit = take(pattern);
    if (unit == star) {
      can_retry = true;
      retry_pattern = pattern;
      retry_text = text;
    } else if (spent || !matches(unit, take(text))) {
      if (!can_retry) return false;
      take(retry_text);
      pattern = retry_pattern;
      text = retry_text;
    }
  }
  while (!pattern.empty()) {
    if (take(pattern) != star) return false;
  }
  return true;
}

std::string_view take_character(std::string_view& text) {
  size_t size = std::min<size_t>(1, text.size());
  while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view path) {
  return wildcard(pattern, path, "**", take_name, [](std::string_view part, std::string_view name) {
    return wildcard(part, name, "*", take_character,
                    [](std::string_view wanted, std::string_view found) { return wanted == "?" || wanted == found; });
  });
}

}  // namespace sprout
