#pragma once

#include <optional>
#include <string>
#include <string_view>

// Every path in Sprout is UTF-8 text with '/' between names; core/os converts for the system.
// A path inside a release is relative and canonical: no empty, "." or ".." name. The root is "".
namespace sprout {

std::string join(std::string_view folder, std::string_view name);
// These two also take a path as this system's users type it, such as C:\Games\Moss. A root has no parent.
std::string_view parent_of(std::string_view path);
std::string_view name_of(std::string_view path);
// Removes the first name from `rest` and returns it.
std::string_view take_name(std::string_view& rest);
// Whether `path` is `folder` or lies below it.
bool is_within(std::string_view path, std::string_view folder);

bool is_utf8(std::string_view text);
bool is_canonical(std::string_view path);
// Resolves ".", ".." and doubled or outer slashes. Empty when the path climbs out of the root.
std::optional<std::string> canonical(std::string_view path);
// Unicode form NFC, in which a name is the same however its accents were typed.
std::string compose(std::string_view path);
// The spelling under which Windows-style lookup compares names: case-folded and composed.
std::string fold(std::string_view path);
// Why Windows cannot hold a file of this name, if it cannot.
std::optional<std::string> windows_objection(std::string_view name);

// Versions and channel names become object names, so they keep to what every host serves unescaped.
void check_object_name(std::string_view what, std::string_view name);

}  // namespace sprout
