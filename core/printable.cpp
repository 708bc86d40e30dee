#include "core/printable.hpp"

#include <utf8proc.h>

namespace sprout {
namespace {

bool is_harmless(utf8proc_int32_t code) {
  const bool separates_or_overrides = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return utf8proc_category(code) != UTF8PROC_CATEGORY_CC && !separates_or_overrides;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t read = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                   static_cast<utf8proc_ssize_t>(text.size()), &code);
    const size_t size = read > 0 ? static_cast<size_t>(read) : 1;
    result += read > 0 && is_harmless(code) ? text.substr(0, size) : "?";
    text.remove_prefix(size);
  }
  return result;
}

}  // namespace sprout
