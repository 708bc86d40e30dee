// The half of process.hpp that concerns this process.
#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <cstdlib>

#include "core/os/process.hpp"
#include "core/os/system_windows.hpp"

// After windows.h, which it needs.
#include <shellapi.h>

namespace sprout::os {
namespace {

bool is_console(DWORD stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(::GetStdHandle(stream), &mode) != FALSE;
}

// The console belongs to the user's shell, so it is put back as it was.
class Utf8Console {
 public:
  Utf8Console() {
    ::SetConsoleCP(CP_UTF8);
    ::SetConsoleOutputCP(CP_UTF8);
    if (::GetConsoleMode(screen_, &mode_)) ::SetConsoleMode(screen_, mode_ | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  Utf8Console(const Utf8Console&) = delete;
  Utf8Console& operator=(const Utf8Console&) = delete;
  ~Utf8Console() {
    std::fflush(nullptr);
    ::SetConsoleCP(input_page_);
    ::SetConsoleOutputCP(output_page_);
    ::SetConsoleMode(screen_, mode_);
  }

 private:
  HANDLE screen_ = ::GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode_ = 0;
  UINT input_page_ = ::GetConsoleCP();
  UINT output_page_ = ::GetConsoleOutputCP();
};

// Never destroyed, since a Ctrl-C may come while the program ends.
std::function<void()>* interrupt_handler = nullptr;

BOOL WINAPI on_console_event(DWORD event) {
  (*interrupt_handler)();
  // After any other event, returning would end the process before it has tidied up. Windows allows a few seconds.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) ::Sleep(INFINITE);
  return TRUE;
}

}  // namespace

std::string_view platform() { return "windows"; }
std::string program_name(std::string_view stem) { return std::string(stem) + ".exe"; }

std::string own_path() {
  return portable_path(fetch_text([](wchar_t* out, DWORD size) { return ::GetModuleFileNameW(nullptr, out, size); }));
}

std::optional<std::string> environment(const std::string& name) {
  const std::wstring key = widen(name);
  if (::GetEnvironmentVariableW(key.c_str(), nullptr, 0) == 0) return std::nullopt;
  return narrow(
      fetch_text([&](wchar_t* out, DWORD size) { return ::GetEnvironmentVariableW(key.c_str(), out, size); }));
}

// main's arguments are in the user's code page, which loses characters.
std::vector<std::string> start_program(int /*argc*/, char** /*argv*/) {
  static const Utf8Console console;
  for (std::FILE* stream : {stdin, stdout, stderr}) ::_setmode(::_fileno(stream), _O_BINARY);
  // The C runtime buffers a piped stderr, which would hold back notes and progress until the end.
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  // An empty drive is an error to report, not a dialog to wait at.
  ::SetErrorMode(SEM_FAILCRITICALERRORS);
  int count = 0;
  const std::unique_ptr<wchar_t*, FreeLocal> words(::CommandLineToArgvW(::GetCommandLineW(), &count));
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(narrow(words.get()[i]));
  return arguments;
}

bool stderr_is_terminal() { return is_console(STD_ERROR_HANDLE); }
bool stdin_is_terminal() { return is_console(STD_INPUT_HANDLE); }

void on_interrupt(std::function<void()> handler) {
  interrupt_handler = new std::function<void()>(std::move(handler));
  ::SetConsoleCtrlHandler(&on_console_event, TRUE);
}

}  // namespace sprout::os
