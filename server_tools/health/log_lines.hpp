#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sprout::ops {

inline constexpr size_t kMaxLogLine = 32'000;

// Shows `use` each line of a log, plain or gzipped, cut at kMaxLogLine. A path of "-" is standard input.
// Throws Fault::corrupt, after the lines before the place, if the gzip is damaged or ends early.
void read_log_lines(const std::string& path, const std::function<void(std::string_view)>& use);

}  // namespace sprout::ops
