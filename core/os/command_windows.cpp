#include "core/os/command_windows.hpp"

#include <cstring>

#include "core/error.hpp"
#include "core/os/system_windows.hpp"

namespace sprout::os {
namespace {

std::string quote(std::string_view argument) {
  if (!argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string_view::npos) return std::string(argument);
  std::string quoted = "\"";
  size_t backslashes = 0;  // they are doubled only before a quote
  for (const char c : argument) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

// cmd.exe reads a batch file's line again by its own rules, under which no quoting keeps these characters text.
void check_batch_arguments(const std::vector<std::string>& arguments) {
  const char* ending = std::strrchr(arguments.at(0).c_str(), '.');
  if (ending == nullptr || (::_stricmp(ending, ".bat") != 0 && ::_stricmp(ending, ".cmd") != 0)) return;
  for (const std::string& argument : arguments) {
    if (const size_t at = argument.find_first_of("\"%&|<>^\r\n"); at != std::string::npos) {
      fail(Fault::invalid, "cannot start {}: a batch file would take the '{}' in '{}' for a command; start an .exe",
           arguments[0], argument[at], argument);
    }
  }
}

struct IgnoringCase {
  bool operator()(const std::wstring& a, const std::wstring& b) const {
    return ::CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

}  // namespace

std::wstring command_line(const std::vector<std::string>& arguments) {
  check_batch_arguments(arguments);
  std::string line;
  for (const std::string& argument : arguments) line.append(line.empty() ? "" : " ").append(quote(argument));
  return widen(line);
}

std::wstring environment_block(const std::map<std::string, std::string>& added) {
  std::map<std::wstring, std::wstring, IgnoringCase> variables;
  for (const auto& [name, value] : added) variables.emplace(widen(name), widen(value));
  const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> own(::GetEnvironmentStringsW(),
                                                                           &::FreeEnvironmentStringsW);
  for (std::wstring_view entry = own.get(); !entry.empty(); entry = entry.data() + entry.size() + 1) {
    const size_t equals = entry.find(L'=', 1);  // the names of the drives' current folders start with one
    variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  std::wstring block;
  for (const auto& [name, value] : variables) block.append(name).append(L"=").append(value).push_back(L'\0');
  return block + L'\0';
}

}  // namespace sprout::os
