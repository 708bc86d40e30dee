#pragma once

#include <stop_token>

#include "downloader/apply/journal.hpp"
#include "downloader/apply/local_chunks.hpp"
#include "downloader/apply/record_check.hpp"

namespace sprout::downloader {

// The entries of the old record that must go, as the new list has no such file, folder or link.
struct Leaving {
  PlacedFiles record;
  std::vector<uint32_t> entries;  // ascending
};
Leaving find_leaving(const Site& site, const PlacedFiles& wanted);

struct Survey {
  Leaving leaving;
  std::vector<std::string> edited;  // game files that were changed since, and will be put right
};

// Compares what is on disk with `wanted`, and sets each entry's step. Adds the chunks that it finds to `local`.
Survey survey(RecordCheck& check, Journal& wanted, LocalChunks& local, const std::stop_token& stop);

}  // namespace sprout::downloader
