#pragma once

#include "core/bytes.hpp"

// Deltas correct 32-bit words, so an address that moved costs the same few bits wherever a carry falls.
namespace sprout {

using Word = uint32_t;

// Small differences, of either sign, become small numbers.
inline Word zigzag(Word difference) { return (difference << 1) ^ (0 - (difference >> 31)); }
inline Word unzigzag(Word code) { return (code >> 1) ^ (0 - (code & 1)); }

// Bytes past the end read as zero.
inline Word word_at(ByteView bytes, size_t offset) {
  Word word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word, offset);
  return word;
}

}  // namespace sprout
