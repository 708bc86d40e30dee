#pragma once

#include <stop_token>

#include "downloader/apply/local_chunks.hpp"
#include "downloader/apply/site.hpp"

namespace sprout::downloader {

enum class Scrutiny {
  stamps,  // a file with its recorded size, time and id is not read
  bytes,
};

struct Survey {
  std::vector<std::string> leaving;  // placed earlier, and to be removed
  std::vector<std::string> edited;   // game files that were changed since, and will be put right
};

// Compares what is on disk with `wanted`, and fills in each entry's step. Adds the chunks that it finds to `local`.
Survey survey(const Site& site, const PlacedFiles& before, PlacedFiles& wanted, Scrutiny scrutiny, LocalChunks& local,
              const std::stop_token& stop);

// Whether an entry of the old record must go, for `wanted` has no such file, folder or link.
bool is_leaving(const PlacedEntry& placed, const PlacedFiles& wanted);

}  // namespace sprout::downloader
