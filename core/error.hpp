#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace sprout {

// The kind of a failure. The numbers cross the IPC rings, so they only grow.
enum class Fault : uint8_t {
  invalid = 1,    // the caller's input is wrong
  not_found = 2,  // no such file, release or object
  io = 3,
  no_space = 4,
  corrupt = 5,    // stored or received bytes are damaged
  untrusted = 6,  // a signature, certificate or sequence number was refused
  network = 7,
  timeout = 8,
  cancelled = 9,
  version = 10,  // a format or peer is newer than this program
  busy = 11,     // another process holds it
  absent = 12,   // not downloaded yet, and the caller would not wait
};

// The one error style: failures throw this, with a message that names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <class... Args>
[[noreturn]] void fail(Fault fault, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fault, fmt::format(format, std::forward<Args>(args)...));
}

// Any exception as an Error, for the places that hand a failure to another thread or process.
inline Error as_error(const std::exception& exception) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  return error != nullptr ? *error : Error(Fault::io, exception.what());
}

}  // namespace sprout
