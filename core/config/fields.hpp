#pragma once

#include <map>
#include <optional>
#include <string>

// Text in a rule that is filled in for each file, such as "lod/{path}".
namespace sprout {

using Fields = std::map<std::string_view, std::string_view>;

// Replaces {path}, {dir}, {stem}, {ext} and the `more`. Other braces stay, and what is filled in is not read again.
std::string fill_in(std::string_view text, std::string_view path, Fields more = {});
// Why `text` cannot be filled in, if it holds what looks like a field and is none.
std::optional<std::string> field_objection(std::string_view text);
// `path` as a config in `folder` means it.
std::string seen_from(std::string_view folder, std::string_view path);

}  // namespace sprout
