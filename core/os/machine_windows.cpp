#include <fmt/core.h>
#include <ws2tcpip.h>

#include "core/os/machine.hpp"
#include "core/os/process.hpp"
#include "core/os/system_windows.hpp"

namespace sprout::os {
namespace {

bool connects(const ADDRINFOW& address, std::chrono::milliseconds limit) {
  const SOCKET socket = ::socket(address.ai_family, SOCK_STREAM, 0);
  u_long without_waiting = 1;
  ::ioctlsocket(socket, FIONBIO, &without_waiting);
  // It "fails" as under way; select gives the outcome.
  static_cast<void>(::connect(socket, address.ai_addr, static_cast<int>(address.ai_addrlen)));
  fd_set writable{1, {socket}};
  fd_set failed = writable;
  timeval wait{static_cast<long>(limit.count() / 1000), static_cast<long>(limit.count() % 1000 * 1000)};
  const bool opened = ::select(0, nullptr, &writable, &failed, &wait) > 0 && failed.fd_count == 0;
  ::closesocket(socket);
  return opened;
}

std::string version_field(const wchar_t* name) {
  std::wstring text(MAX_PATH, L'\0');
  DWORD size = MAX_PATH;
  ::RegGetValueW(HKEY_LOCAL_MACHINE, LR"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)", name, RRF_RT_REG_SZ, nullptr,
                 text.data(), &size);
  return narrow(text.substr(0, text.find(L'\0')));
}

}  // namespace

std::string system_name() {
  const bool wine = ::GetProcAddress(::GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr;
  return fmt::format("{} build {} {}{}", version_field(L"ProductName"), version_field(L"CurrentBuildNumber"),
                     environment("PROCESSOR_ARCHITECTURE").value_or(""), wine ? " (Wine)" : "");
}

std::string home_folder() { return environment("USERPROFILE").value_or(""); }

// Ctrl-C itself ends a read of the console.
std::optional<std::string> read_typed_line(const std::stop_token& stop) {
  std::wstring line(4096, L'\0');
  DWORD count = 0;
  if (stop.stop_requested()) return std::nullopt;
  ::ReadConsoleW(::GetStdHandle(STD_INPUT_HANDLE), line.data(), static_cast<DWORD>(line.size()), &count, nullptr);
  return count > 0 ? std::optional(narrow(line.substr(0, count))) : std::nullopt;
}

std::optional<Clock::duration> time_to_connect(const std::string& host, uint16_t port,
                                               std::chrono::milliseconds limit) {
  static const bool ready = [] {
    WSADATA data{};
    return ::WSAStartup(MAKEWORD(2, 2), &data) == 0;
  }();
  const ADDRINFOW wanted{.ai_socktype = SOCK_STREAM};
  ADDRINFOW* address = nullptr;
  if (!ready || ::GetAddrInfoW(widen(host).c_str(), std::to_wstring(port).c_str(), &wanted, &address) != 0) {
    return std::nullopt;
  }
  const std::unique_ptr<ADDRINFOW, decltype(&::FreeAddrInfoW)> all(address, &::FreeAddrInfoW);
  for (; address != nullptr; address = address->ai_next) {
    const Clock::time_point started = Clock::now();
    if (connects(*address, limit)) return Clock::now() - started;
  }
  return std::nullopt;
}

}  // namespace sprout::os
