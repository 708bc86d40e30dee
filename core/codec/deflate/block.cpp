#include "core/codec/deflate/block.hpp"

#include <algorithm>
#include <bit>

namespace sprout::deflate {
namespace {

// Codes come in groups of 2^group_bits, and each group has one more extra bit.
Symbol grouped(uint32_t value, uint32_t group_bits) {
  const auto width = static_cast<uint32_t>(std::bit_width(value >> (group_bits + 1)));
  return {(width << group_bits) + (value >> width), value & ((1U << width) - 1)};
}

}  // namespace

Symbol length_symbol(uint32_t length) { return length == kMaxMatch ? Symbol{28, 0} : grouped(length - 3, 2); }

Symbol distance_symbol(uint32_t distance) { return grouped(distance - 1, 1); }

CodeLengths Header::run_code() const {
  CodeLengths code(kOrder.size());
  for (size_t i = 0; i < run_lengths.size(); ++i) code[kOrder.at(i)] = run_lengths[i];
  return code;
}

CodeLengths Header::lengths() const {
  CodeLengths all;
  for (const Symbol run : runs) {
    require(run.code != 16 || !all.empty());
    const uint8_t length = run.code < 16 ? static_cast<uint8_t>(run.code) : run.code == 16 ? all.back() : 0;
    all.insert(all.end(), size_of(run), length);
  }
  require(all.size() == literal_codes + distance_codes);
  return all;
}

std::array<CodeLengths, 2> Block::codes() const {
  CodeLengths literals(kLiteralCodes, 8);
  CodeLengths distances(kDistanceCodes, 5);
  if (kind == Kind::fixed) {
    std::fill(&literals[144], &literals[256], 9);
    std::fill(&literals[256], &literals[280], 7);
  } else {
    literals = header.lengths();
    distances.assign(literals.begin() + header.literal_codes, literals.end());
    literals.resize(header.literal_codes);
  }
  literals.resize(kLiteralCodes);
  distances.resize(kDistanceCodes);
  return {std::move(literals), std::move(distances)};
}

std::vector<uint16_t> assign_codes(const CodeLengths& lengths) {
  std::array<uint32_t, kMaxCodeLength + 2> next{};
  for (const uint8_t length : lengths) next.at(length + 1U) += length > 0 ? 2 : 0;
  for (size_t length = 1; length < next.size(); ++length) next[length] += 2 * next[length - 1];
  std::vector<uint16_t> codes(lengths.size());
  for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
    uint32_t code = next[lengths[symbol]]++;
    for (uint8_t i = 0; i < lengths[symbol]; ++i, code >>= 1) {
      codes[symbol] = static_cast<uint16_t>(codes[symbol] << 1 | (code & 1));
    }
  }
  return codes;
}

}  // namespace sprout::deflate
