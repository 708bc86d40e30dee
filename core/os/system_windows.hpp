#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

// What the *_windows.cpp files share.
namespace sprout::os {

struct CloseNative {
  void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseNative>;

// Empty for either of the values by which Windows reports a failure.
inline Handle own(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

// For what the system allocated on the caller's behalf.
struct FreeLocal {
  void operator()(void* memory) const { ::LocalFree(memory); }
};

std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

// Calls a function that fills a buffer and returns the length, or the size needed. Empty if it fails.
template <class Fill>
std::wstring fetch_text(const Fill& fill) {
  std::wstring text(MAX_PATH, L'\0');
  while (true) {
    const DWORD size = fill(text.data(), static_cast<DWORD>(text.size()));
    const bool fits = size < text.size();
    text.resize(fits ? size : 2 * size_t{size});
    if (fits) return text;
  }
}

// The absolute "\\?\" form of a path, which has no limit on its length.
std::wstring native_path(const std::string& path);
// Such a path as people and other programs write it.
std::wstring without_prefix(std::wstring_view native);
// Such a path as Sprout writes it.
std::string portable_path(std::wstring_view native);

// Throws for the system call that just failed.
[[noreturn]] void fail_system(std::string_view action, std::string_view subject, DWORD code = ::GetLastError());

// Makes an object that only this user can open.
SECURITY_ATTRIBUTES* owner_only();
// Whether a process, opened with PROCESS_QUERY_LIMITED_INFORMATION, runs as this user.
bool is_same_user(HANDLE process);

}  // namespace sprout::os
