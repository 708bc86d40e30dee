#include "core/os/system_windows.hpp"

#include <sddl.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"

namespace sprout::os {
namespace {

constexpr std::wstring_view kLongPrefix = LR"(\\?\)";
constexpr std::wstring_view kLongSharePrefix = LR"(\\?\UNC\)";

Fault fault_of(DWORD code) {
  switch (code) {
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case 1295:  // ERROR_DISK_QUOTA_EXCEEDED, which MinGW lacks
      return Fault::no_space;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
      return Fault::not_found;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
      return Fault::busy;
    case ERROR_INVALID_NAME:
      return Fault::invalid;
    default:
      return Fault::io;
  }
}

std::string describe(DWORD code) {
  if (fault_of(code) == Fault::busy) return "another program is using it; close that program and try again";
  if (code == ERROR_INVALID_NAME) return R"(Windows allows no device's name, and none of < > : " | ? *, in a path)";
  std::array<wchar_t, 512> text{};
  const DWORD size = ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                                      text.data(), static_cast<DWORD>(text.size()), nullptr);
  std::string message = narrow({text.data(), size});
  message.resize(message.find_last_not_of(" .\r\n") + 1);
  return fmt::format("{} (error {})", message, code);
}

// The user's security identifier, as text. Empty if this process may not ask.
std::wstring user_of(HANDLE process) {
  HANDLE token = nullptr;
  if (!::OpenProcessToken(process, TOKEN_QUERY, &token)) return {};
  const Handle owner(token);
  struct {
    TOKEN_USER user;
    std::array<char, SECURITY_MAX_SID_SIZE> room;
  } answer{};
  DWORD size = 0;
  wchar_t* text = nullptr;
  if (!::GetTokenInformation(token, TokenUser, &answer, sizeof answer, &size)) return {};
  if (!::ConvertSidToStringSidW(answer.user.User.Sid, &text)) return {};
  return std::unique_ptr<wchar_t, FreeLocal>(text).get();
}

}  // namespace

std::wstring widen(std::string_view text) {
  const int size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  wide.resize(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string narrow(std::wstring_view text) {
  const int size = static_cast<int>(text.size());
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(::WideCharToMultiByte(CP_UTF8, 0, text.data(), size, bytes.data(), 3 * size, nullptr, nullptr));
  return bytes;
}

std::wstring native_path(const std::string& path) {
  std::wstring typed = widen(path);
  std::ranges::replace(typed, L'/', L'\\');
  typed = without_prefix(typed);
  std::wstring full =
      fetch_text([&](wchar_t* out, DWORD size) { return ::GetFullPathNameW(typed.c_str(), size, out, nullptr); });
  if (full.empty()) return full;
  // "nul" would open a device and "a:b" a hidden stream of "a". Windows refuses the name given in their place.
  if (full.starts_with(LR"(\\.\)") || full.find(L':', 2) != std::wstring::npos) return L"|";
  if (full.starts_with(LR"(\\)")) return full.replace(0, 2, kLongSharePrefix);
  return full.insert(0, kLongPrefix);
}

std::wstring without_prefix(std::wstring_view native) {
  if (native.starts_with(kLongSharePrefix)) return std::wstring(native).replace(0, kLongSharePrefix.size(), 2, L'\\');
  return std::wstring(native.substr(native.starts_with(kLongPrefix) ? kLongPrefix.size() : 0));
}

std::string portable_path(std::wstring_view native) {
  std::string path = narrow(without_prefix(native));
  std::ranges::replace(path, '\\', '/');
  return path;
}

void fail_system(std::string_view action, std::string_view subject, DWORD code) {
  fail(fault_of(code), "cannot {} {}: {}", action, subject, describe(code));
}

SECURITY_ATTRIBUTES* owner_only() {
  static SECURITY_ATTRIBUTES attributes = [] {
    // Full access for the user, and nothing inherited from the parent.
    const std::wstring rule = L"D:P(A;OICI;GA;;;" + user_of(::GetCurrentProcess()) + L")";
    PSECURITY_DESCRIPTOR descriptor = nullptr;
    if (!::ConvertStringSecurityDescriptorToSecurityDescriptorW(rule.c_str(), SDDL_REVISION_1, &descriptor, nullptr)) {
      fail_system("identify", "the current user");
    }
    return SECURITY_ATTRIBUTES{sizeof(SECURITY_ATTRIBUTES), descriptor, FALSE};
  }();
  return &attributes;
}

bool is_same_user(HANDLE process) {
  const std::wstring user = user_of(process);
  return !user.empty() && user == user_of(::GetCurrentProcess());
}

}  // namespace sprout::os
