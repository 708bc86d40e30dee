#include "core/progress.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/os/process.hpp"

namespace sprout {

using namespace std::chrono_literals;

Progress::Progress(std::string step, uint64_t total, Unit unit)
    : step_(std::move(step)), total_(total), unit_(unit), terminal_(os::stderr_is_terminal()) {}

Progress::~Progress() {
  if (width_ > 0) std::fputs(('\r' + std::string(width_, ' ') + '\r').c_str(), stderr);
}

void Progress::show(uint64_t done, uint64_t total) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  const Clock::time_point now = Clock::now();
  if (!lock || now - shown_ < (terminal_ ? 100ms : 2000ms)) return;
  shown_ = now;

  const Seconds spent = now - started_;
  const double share = total == 0 ? 0 : std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
  std::string line = step_;
  if (terminal_) {
    constexpr size_t kBarWidth = 16;
    line += fmt::format(" [{:<{}}]", std::string(static_cast<size_t>(share * kBarWidth), '#'), kBarWidth);
  }
  if (unit_ == Unit::items) {
    line += fmt::format(" {} of {}", done, total);
  } else {
    const auto rate = static_cast<uint64_t>(static_cast<double>(done) / spent.count());
    line += fmt::format(" {} of {}, {}/s", format_size(done), format_size(total), format_size(rate));
  }
  if (share > 0 && share < 1) line += fmt::format(", {} left", format_duration(spent * (1 - share) / share));
  if (terminal_) width_ = std::max(width_, line.size());
  std::fputs((terminal_ ? fmt::format("\r{:<{}}", line, width_) : line + '\n').c_str(), stderr);
}

}  // namespace sprout
