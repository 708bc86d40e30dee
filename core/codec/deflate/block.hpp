#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/bytes.hpp"
#include "core/codec/require.hpp"

// A deflate stream (RFC 1951) with every choice that its encoder made, so that it can be written again bit for bit.
namespace sprout::deflate {

inline constexpr size_t kWindowSize = 32768;
inline constexpr size_t kMinMatch = 3;
inline constexpr size_t kMaxMatch = 258;
inline constexpr uint32_t kEndOfBlock = 256;
inline constexpr size_t kLiteralCodes = 288;  // with the lengths
inline constexpr size_t kDistanceCodes = 32;
inline constexpr uint32_t kMaxCodeLength = 15;

struct Token {
  uint16_t length = 1;
  uint16_t distance = 0;  // zero for a literal

  bool is_match() const { return distance != 0; }
  bool operator==(const Token&) const = default;
};

// A number as a Huffman symbol and the bits after it.
struct Symbol {
  uint32_t code = 0;
  uint32_t extra = 0;

  bool operator==(const Symbol&) const = default;
};
Symbol length_symbol(uint32_t length);
Symbol distance_symbol(uint32_t distance);
// These take codes that count from zero.
inline uint32_t length_extra_bits(uint32_t code) { return code < 8 || code == 28 ? 0 : code / 4 - 1; }
inline uint32_t distance_extra_bits(uint32_t code) { return code < 4 ? 0 : code / 2 - 1; }

using CodeLengths = std::vector<uint8_t>;

// A dynamic block's header.
struct Header {
  static constexpr std::array<uint8_t, 19> kOrder = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};

  uint32_t literal_codes = 0;
  uint32_t distance_codes = 0;
  CodeLengths run_lengths;   // of the code for the runs, in kOrder
  std::vector<Symbol> runs;  // of the other two codes' lengths

  static uint32_t extra_bits(uint32_t code) { return code < 16 ? 0 : code == 18 ? 7 : code - 14; }
  static size_t size_of(Symbol run) { return run.code < 16 ? 1 : run.extra + (run.code == 18 ? 11 : 3); }
  CodeLengths run_code() const;
  // The literals' and then the distances'.
  CodeLengths lengths() const;
  bool operator==(const Header&) const = default;
};

struct Block {
  enum class Kind : uint8_t { stored, fixed, dynamic };

  Kind kind = Kind::stored;
  bool last = false;
  size_t size = 0;  // of its content
  Header header;
  std::vector<Token> tokens;  // none if it is stored

  // For the literals and for the distances.
  std::array<CodeLengths, 2> codes() const;
};

// Each symbol's bits, the first one lowest.
std::vector<uint16_t> assign_codes(const CodeLengths& lengths);

inline constexpr Require require{"a deflate stream"};

}  // namespace sprout::deflate
