#include "core/os/desktop/session.hpp"

#include "core/os/desktop/known_folder_windows.hpp"
#include "core/path.hpp"

namespace sprout::os {
namespace {

bool has_stderr() { return ::GetFileType(::GetStdHandle(STD_ERROR_HANDLE)) != FILE_TYPE_UNKNOWN; }

}  // namespace

std::string games_folder() { return join(known_folder(FOLDERID_LocalAppData), "Programs"); }

std::string scratch_folder() {
  std::wstring folder = fetch_text([](wchar_t* out, DWORD size) { return ::GetTempPathW(size, out); });
  return portable_path(folder + L"sprout-setup");
}

bool has_display() { return true; }

void use_terminal() {
  if (!::AttachConsole(ATTACH_PARENT_PROCESS) && !has_stderr()) ::AllocConsole();
  // Attaching resets the handlers.
  on_end_request({});
}

void show_error(const std::string& title, const std::string& message) {
  if (!has_stderr()) {
    ::MessageBoxW(nullptr, widen(message).c_str(), widen(title).c_str(), MB_OK | MB_ICONERROR);
    return;
  }
  const std::string line = title + ": " + message + "\n";
  const std::wstring wide = widen(line);
  HANDLE errors = ::GetStdHandle(STD_ERROR_HANDLE);
  DWORD count = 0;
  if (!::WriteConsoleW(errors, wide.data(), static_cast<DWORD>(wide.size()), &count, nullptr)) {
    ::WriteFile(errors, line.data(), static_cast<DWORD>(line.size()), &count, nullptr);
  }
}

// Every console event goes to all the console's processes.
void on_end_request(std::function<void()> /*handler*/) {  // NOLINT(performance-unnecessary-value-param)
  on_interrupt([] {});
}

}  // namespace sprout::os
