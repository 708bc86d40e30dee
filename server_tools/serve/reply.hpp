#pragma once

#include <functional>

#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// One version of an object, for one reply.
struct Served {
  uint64_t size = 0;
  // Up to `most` bytes from the start of `rest`, which is all that the reply has yet to send.
  std::function<Bytes(Range rest, size_t most)> read;
};

// The object that a request's decoded path names. Empty for any name that starts with a dot, and in a folder for all
// but regular files inside it.
std::optional<Served> open_served(const Repo& repo, std::string_view request_path);

// The part of a file that "Range: bytes=first-last" selects, with -1 for a number left out. Empty if there is none.
std::optional<Range> select_range(int64_t first, int64_t last, uint64_t file_size);

}  // namespace sprout::ops
