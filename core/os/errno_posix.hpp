#pragma once

#include <cerrno>
#include <string_view>
#include <system_error>

#include "core/error.hpp"

namespace sprout::os {

// Throws for the system call that just failed.
[[noreturn]] inline void fail_errno(std::string_view action, std::string_view subject) {
  const int code = errno;
  Fault fault = Fault::io;
  if (code == ENOSPC || code == EDQUOT) fault = Fault::no_space;
  if (code == ENOENT) fault = Fault::not_found;
  if (code == ETXTBSY) fault = Fault::busy;
  fail(fault, "cannot {} {}: {}", action, subject, std::generic_category().message(code));
}

template <class Call>
auto retry_interrupted(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace sprout::os
