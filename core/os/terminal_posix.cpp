#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "core/os/process.hpp"
#include "core/os/terminal.hpp"

namespace sprout::os {

struct Terminal::Modes {
  termios input{};
};

bool Terminal::is_available() {
  return stdin_is_terminal() && ::isatty(STDOUT_FILENO) != 0 && environment("TERM") != "dumb";
}

Terminal::Terminal() : saved_(std::make_unique<Modes>()) {
  ::tcgetattr(STDIN_FILENO, &saved_->input);
  termios raw = saved_->input;
  raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  raw.c_cc[VMIN] = 1;
  raw.c_cc[VTIME] = 0;
  // Either would leave the shell with these modes.
  raw.c_cc[VSUSP] = raw.c_cc[VQUIT] = _POSIX_VDISABLE;
  ::tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

Terminal::~Terminal() { ::tcsetattr(STDIN_FILENO, TCSANOW, &saved_->input); }

Terminal::Size Terminal::size() const {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? Size{size.ws_col, size.ws_row} : Size();
}

std::optional<std::string> Terminal::read(std::chrono::milliseconds limit) const {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (::poll(&input, 1, static_cast<int>(limit.count())) <= 0) return "";
  std::array<char, 1024> typed{};
  const ssize_t count = ::read(STDIN_FILENO, typed.data(), typed.size());
  return count > 0 ? std::optional(std::string(typed.data(), static_cast<size_t>(count))) : std::nullopt;
}

}  // namespace sprout::os
