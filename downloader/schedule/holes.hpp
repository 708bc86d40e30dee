#pragma once

#include <cstdint>

namespace sprout::downloader {

// Later releases leave holes in a pack. A long background transfer reads through them, rather than make a request for
// each stretch between two, while that adds at most a sixteenth. Publishing repacks by the same rule.
inline bool worth_reading_through(uint64_t skipped, uint64_t wanted) { return skipped <= wanted / 16; }

}  // namespace sprout::downloader
