#include <array>

#include "core/os/system_windows.hpp"
#include "core/os/terminal.hpp"

namespace sprout::os {
namespace {

HANDLE input() { return ::GetStdHandle(STD_INPUT_HANDLE); }
HANDLE output() { return ::GetStdHandle(STD_OUTPUT_HANDLE); }

}  // namespace

struct Terminal::Modes {
  DWORD input = 0;
  DWORD output = 0;
};

bool Terminal::is_available() {
  DWORD mode = 0;
  return ::GetConsoleMode(input(), &mode) != 0 && ::GetConsoleMode(output(), &mode) != 0;
}

Terminal::Terminal() : saved_(std::make_unique<Modes>()) {
  ::GetConsoleMode(input(), &saved_->input);
  ::GetConsoleMode(output(), &saved_->output);
  ::SetConsoleMode(input(), ENABLE_PROCESSED_INPUT);
  ::SetConsoleMode(output(), saved_->output | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

Terminal::~Terminal() {
  ::SetConsoleMode(input(), saved_->input);
  ::SetConsoleMode(output(), saved_->output);
}

Terminal::Size Terminal::size() const {
  CONSOLE_SCREEN_BUFFER_INFO info{};
  if (::GetConsoleScreenBufferInfo(output(), &info) == 0) return {};
  return {static_cast<size_t>(info.srWindow.Right - info.srWindow.Left) + 1,
          static_cast<size_t>(info.srWindow.Bottom - info.srWindow.Top) + 1};
}

std::optional<std::string> Terminal::read(std::chrono::milliseconds limit) const {
  if (::WaitForSingleObject(input(), static_cast<DWORD>(limit.count())) == WAIT_TIMEOUT) return "";
  std::array<INPUT_RECORD, 128> events{};
  DWORD count = 0;
  if (::ReadConsoleInputW(input(), events.data(), static_cast<DWORD>(events.size()), &count) == 0) return std::nullopt;
  std::wstring typed;
  for (DWORD i = 0; i < count; ++i) {
    const KEY_EVENT_RECORD& key = events.at(i).Event.KeyEvent;
    if (events.at(i).EventType == KEY_EVENT && key.bKeyDown != 0 && key.uChar.UnicodeChar != 0)
      typed += key.uChar.UnicodeChar;
  }
  return narrow(typed);
}

}  // namespace sprout::os
