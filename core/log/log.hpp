#pragma once

#include <fmt/core.h>

#include <string>

// A program's rotating log. Nothing is written until start_log. Never log a ticket, a key or an address's password.
namespace sprout {

void start_log(const std::string& folder, const std::string& program);
// Closes the file, which Windows needs before its folder can be removed.
void stop_log();

enum class Severity { info, error };
void write_log(Severity severity, std::string_view line);

template <class... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  write_log(Severity::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void log_error(fmt::format_string<Args...> format, Args&&... args) {
  write_log(Severity::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sprout
