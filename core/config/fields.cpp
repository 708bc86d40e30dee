#include "core/config/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/path.hpp"

namespace sprout {

std::string fill_in(std::string_view text, std::string_view path, Fields more) {
  const std::string_view name = name_of(path);
  const std::string_view folder = parent_of(path);
  const size_t dot = std::min(name.rfind('.'), name.size());
  more.insert({{"{path}", path},
               {"{dir}", folder.empty() ? "." : folder},
               {"{stem}", name.substr(0, dot)},
               {"{ext}", name.substr(std::min(dot + 1, name.size()))}});
  std::string filled;
  while (!text.empty()) {
    const auto field = text[0] == '{' ? more.find(text.substr(0, text.find('}') + 1)) : more.end();
    filled += field != more.end() ? field->second : text.substr(0, 1);
    text.remove_prefix(field != more.end() ? field->first.size() : 1);
  }
  return filled;
}

std::optional<std::string> field_objection(std::string_view text) {
  if (text.find('{') == std::string_view::npos || fill_in(text, "").find('{') == std::string::npos) return std::nullopt;
  return fmt::format("cannot fill in '{}'; the valid fields are: {{path}}, {{dir}}, {{stem}}, {{ext}}", text);
}

std::string seen_from(std::string_view folder, std::string_view path) {
  const bool absolute = path.starts_with('/') || path.find(":/") == 1;
  return join(absolute ? "" : folder, path);
}

}  // namespace sprout
