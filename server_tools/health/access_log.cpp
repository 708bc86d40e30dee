#include "server_tools/health/access_log.hpp"

#include <algorithm>

namespace sprout::ops {
namespace {

constexpr size_t kNone = std::string_view::npos;

std::optional<std::string_view> column(std::string_view line, size_t index) {
  for (; index > 0; --index) {
    const size_t tab = line.find('\t');
    if (tab == kNone) return std::nullopt;
    line.remove_prefix(tab + 1);
  }
  return line.substr(0, line.find('\t'));
}

// The request is the first quoted field after the time, which is in brackets: "GET /path?query HTTP/1.1".
std::optional<std::string_view> quoted_query(std::string_view line) {
  const size_t quote = line.find(" \"", line.find(']'));
  if (quote == kNone) return std::nullopt;
  const std::string_view request = line.substr(quote + 2, line.find('"', quote + 2) - quote - 2);
  if (!request.starts_with("GET ")) return "";
  const std::string_view target = request.substr(4, request.find(' ', 4) - 4);
  const size_t mark = target.find('?');
  return mark == kNone ? "" : target.substr(mark + 1);
}

}  // namespace

std::optional<std::string_view> AccessLog::query_of(std::string_view line) {
  if (line.starts_with("#Fields:")) {
    const std::string_view before = line.substr(0, line.find("cs-uri-query"));
    const auto blanks =
        static_cast<size_t>(std::ranges::count_if(before, [](char c) { return c == ' ' || c == '\t'; }));
    if (before.size() < line.size() && blanks > 0) query_column_ = blanks - 1;
  }
  if (line.starts_with('#')) return std::nullopt;
  // The others escape a tab that a sender puts in.
  if (const auto query = line.find('\t') != kNone ? column(line, query_column_) : std::nullopt) return query;
  return quoted_query(line);
}

}  // namespace sprout::ops
