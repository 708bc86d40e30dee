// Apart from path.cpp, so that the starter links no Unicode tables: MinGW's linker keeps whole files.
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/error.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

const utf8proc_uint8_t* units(std::string_view text) { return reinterpret_cast<const utf8proc_uint8_t*>(text.data()); }

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

// Text that is not UTF-8 stays as it is.
std::string composed(std::string_view text, int more_options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | more_options);
  const utf8proc_ssize_t size = utf8proc_map(units(text), std::ssize(text), &mapped, options);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(mapped), static_cast<size_t>(size));
}

}  // namespace

bool is_utf8(std::string_view text) {
  return is_ascii(text) || utf8proc_decompose(units(text), std::ssize(text), nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::string compose(std::string_view path) { return is_ascii(path) ? std::string(path) : composed(path, 0); }

std::string fold(std::string_view path) {
  if (!is_ascii(path)) return composed(path, UTF8PROC_CASEFOLD);
  std::string result(path);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::optional<std::string> windows_objection(std::string_view name) {
  for (const char c : name) {
    if (static_cast<unsigned char>(c) < ' ') return "it holds a control character";
    if (std::string_view(R"(<>:"\|?*)").find(c) != std::string_view::npos) return fmt::format("it holds '{}'", c);
  }
  if (name.ends_with('.') || name.ends_with(' ')) return "it ends with a dot or a space";
  std::string stem = fold(name.substr(0, name.find('.')));
  stem.resize(stem.find_last_not_of(' ') + 1);
  const bool port =
      stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) && stem[3] >= '1' && stem[3] <= '9';
  if (port || stem == "con" || stem == "prn" || stem == "aux" || stem == "nul" || stem == "conin$" ||
      stem == "conout$") {
    return fmt::format("'{}' names a device", stem);
  }
  return std::nullopt;
}

void check_object_name(std::string_view what, std::string_view name) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+~";
  if (name.empty() || name.size() > 100 || name.find_first_not_of(kAllowed) != std::string_view::npos ||
      name.front() == '.' || windows_objection(name)) {
    fail(Fault::invalid, "'{}' cannot be a {}: use up to 100 letters, digits and . _ - + ~, with no dot at either end",
         name, what);
  }
}

}  // namespace sprout
