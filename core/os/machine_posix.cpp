#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "core/os/machine.hpp"
#include "core/os/process.hpp"

namespace sprout::os {
namespace {

bool connects(const addrinfo& address, std::chrono::milliseconds limit) {
  const int socket = ::socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  pollfd watched{socket, POLLOUT, 0};
  const bool opened = (::connect(socket, address.ai_addr, address.ai_addrlen) == 0 || errno == EINPROGRESS) &&
                      ::poll(&watched, 1, static_cast<int>(limit.count())) == 1 && (watched.revents & POLLERR) == 0;
  ::close(socket);
  return opened;
}

}  // namespace

std::string system_name() {
  utsname system{};
  ::uname(&system);
  return fmt::format("{} {} {} {}", system.sysname, system.release, system.version, system.machine);
}

std::string home_folder() { return environment("HOME").value_or(""); }

std::optional<std::string> read_typed_line(const std::stop_token& stop) {
  const int stopped = ::eventfd(0, EFD_CLOEXEC);
  std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {stopped, POLLIN, 0}}};
  {
    const std::stop_callback on_stop(stop, [&] { ::eventfd_write(stopped, 1); });
    ::poll(watched.data(), watched.size(), -1);
  }
  ::close(stopped);
  std::string line(4096, '\0');
  const ssize_t count = stop.stop_requested() ? 0 : ::read(STDIN_FILENO, line.data(), line.size());
  return count > 0 ? std::optional(line.substr(0, static_cast<size_t>(count))) : std::nullopt;
}

std::optional<Clock::duration> time_to_connect(const std::string& host, uint16_t port,
                                               std::chrono::milliseconds limit) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* address = nullptr;
  if (::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &address) != 0) return std::nullopt;
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> all(address, &::freeaddrinfo);
  for (; address != nullptr; address = address->ai_next) {
    const Clock::time_point started = Clock::now();
    if (connects(*address, limit)) return Clock::now() - started;
  }
  return std::nullopt;
}

}  // namespace sprout::os
