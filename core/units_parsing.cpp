// Apart from units.cpp, for the same reason as path_spelling.cpp.
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "core/error.hpp"
#include "core/path.hpp"
#include "core/units.hpp"

namespace sprout {
namespace {

using Units = std::initializer_list<std::pair<std::string_view, double>>;

uint64_t parse_quantity(std::string_view text, Units units, std::string_view example) {
  std::string compact = fold(text);
  std::erase(compact, ' ');
  double number = 0;
  const char* end = compact.data() + compact.size();
  const auto [rest, status] = std::from_chars(compact.data(), end, number, std::chars_format::fixed);
  if (status == std::errc() && number >= 0) {
    for (const auto& [unit, scale] : units) {
      if (unit == std::string_view(rest, end) && number * scale < 9e18) return std::llround(number * scale);
    }
  }
  fail(Fault::invalid, "cannot read '{}': write it like {}", text, example);
}

}  // namespace

uint64_t parse_size(std::string_view text) {
  return parse_quantity(text,
                        {{"", 1},
                         {"b", 1},
                         {"kb", 1e3},
                         {"mb", 1e6},
                         {"gb", 1e9},
                         {"tb", 1e12},
                         {"kib", 0x1p10},
                         {"mib", 0x1p20},
                         {"gib", 0x1p30},
                         {"tib", 0x1p40}},
                        "30MB or 1.5GB");
}

uint64_t parse_rate(std::string_view text) {
  return parse_quantity(text,
                        {{"", 1},
                         {"b/s", 1},
                         {"kb/s", 1e3},
                         {"mb/s", 1e6},
                         {"gb/s", 1e9},
                         {"kib/s", 0x1p10},
                         {"mib/s", 0x1p20},
                         {"kbit/s", 1e3 / 8},
                         {"mbit/s", 1e6 / 8},
                         {"gbit/s", 1e9 / 8}},
                        "100KB/s or 10Mbit/s");
}

std::chrono::milliseconds parse_duration(std::string_view text) {
  if (text == "0") return {};
  return std::chrono::milliseconds(
      parse_quantity(text, {{"ms", 1}, {"s", 1e3}, {"min", 60e3}, {"h", 3600e3}, {"d", 86400e3}}, "80ms, 5s or 10min"));
}

}  // namespace sprout
