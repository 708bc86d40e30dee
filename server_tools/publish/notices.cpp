#include "server_tools/publish/notices.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sprout::ops {

void Notices::note(const std::string& message) {
  notes_.push_back(message);
  show_("note: " + message);
}

void Notices::warn(const std::string& message) {
  warnings_.push_back(message);
  show_("warning: " + message);
}

std::string indented_list(const std::vector<std::string>& lines) {
  constexpr size_t kMaxShown = 20;
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), kMaxShown); ++i) text.append("\n  ").append(lines[i]);
  if (lines.size() > kMaxShown) text += fmt::format("\n  and {} more", lines.size() - kMaxShown);
  return text;
}

}  // namespace sprout::ops
