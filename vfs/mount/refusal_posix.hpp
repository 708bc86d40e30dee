#pragma once

#include <cerrno>
#include <system_error>

namespace sprout::vfs {

// Answers the game's system call with an error number. That is no failure of Sprout's, so it is not an Error.
[[noreturn]] inline void refuse(int code) { throw std::system_error(code, std::generic_category()); }

// Passes on the failure of a system call that was made for the game.
template <class Result>
Result or_refuse(Result result) {
  if (result < 0) refuse(errno);
  return result;
}

}  // namespace sprout::vfs
