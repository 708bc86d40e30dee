#include "core/codec/deflate/reader.hpp"

#include <algorithm>
#include <cstring>

#include "core/codec/word.hpp"

// zlib inflates too, but tells nothing of tokens and headers.
namespace sprout::deflate {

// Finds the symbol that some bits start with: short codes in a table, and the rare long ones in a list.
class Reader::Code {
 public:
  struct Entry {
    uint16_t symbol = 0;
    uint16_t length = 0;
  };

  explicit Code(const CodeLengths& lengths) {
    const std::vector<uint16_t> codes = assign_codes(lengths);
    size_t used = 0;
    for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
      const Entry entry{static_cast<uint16_t>(symbol), lengths[symbol]};
      if (entry.length == 0) continue;
      used += size_t{1} << (kMaxCodeLength - entry.length);
      require(used <= size_t{1} << kMaxCodeLength);
      if (entry.length > kTableBits) {
        long_.emplace_back(codes[symbol], entry);
        continue;
      }
      for (size_t i = codes[symbol]; i < table_.size(); i += size_t{1} << entry.length) table_[i] = entry;
    }
  }

  Entry find(uint32_t bits) const {
    if (const Entry entry = table_[bits % table_.size()]; entry.length > 0) return entry;
    const auto found = std::ranges::find_if(
        long_, [&](const auto& each) { return (bits & ((1U << each.second.length) - 1)) == each.first; });
    require(found != long_.end());
    return found->second;
  }

 private:
  static constexpr uint32_t kTableBits = 11;

  std::array<Entry, 1 << kTableBits> table_{};
  std::vector<std::pair<uint32_t, Entry>> long_;
};

uint32_t Reader::peek() const {
  const auto at = static_cast<size_t>(bit_ / 8);
  Word word = 0;
  if (at + sizeof word <= stream_.size()) [[likely]] {
    std::memcpy(&word, &stream_[at], sizeof word);
  } else {
    require(at <= stream_.size());
    word = word_at(stream_, at);
  }
  return word >> bit_ % 8;
}

uint32_t Reader::take(uint32_t count) {
  const uint32_t value = peek() & ((1U << count) - 1);
  bit_ += count;
  return value;
}

uint32_t Reader::take(const Code& code) {
  const Code::Entry entry = code.find(peek());
  bit_ += entry.length;
  return entry.symbol;
}

Header Reader::read_header() {
  Header header;
  header.literal_codes = 257 + take(5);
  header.distance_codes = 1 + take(5);
  header.run_lengths.resize(4 + take(4));
  for (uint8_t& length : header.run_lengths) length = static_cast<uint8_t>(take(3));
  const Code code(header.run_code());
  for (size_t count = 0; count < header.literal_codes + header.distance_codes;) {
    const uint32_t symbol = take(code);
    header.runs.push_back({symbol, take(Header::extra_bits(symbol))});
    count += Header::size_of(header.runs.back());
  }
  return header;
}

void Reader::read_stored() {
  bit_ = (bit_ + 7) / 8 * 8;
  const uint32_t size = take(16);
  require((size ^ take(16)) == 0xffff && bit_ / 8 + size <= stream_.size() && content_.size() + size <= room_);
  content_ += stream_.substr(static_cast<size_t>(bit_ / 8), size);
  bit_ += 8 * uint64_t{size};
}

void Reader::read_tokens(Block& block) {
  const auto lengths = block.codes();
  const Code literals(lengths[0]);
  const Code distances(lengths[1]);
  for (uint32_t code = take(literals); code != kEndOfBlock; code = take(literals)) {
    Token token;
    if (code < kEndOfBlock) {
      content_.push_back(static_cast<char>(code));
    } else {
      code -= kEndOfBlock + 1;
      uint32_t bits = length_extra_bits(code);
      const uint32_t length = code == 28 ? 258 : 3 + ((code - 4 * bits) << bits) + take(bits);
      const uint32_t place = take(distances);
      bits = distance_extra_bits(place);
      const uint32_t distance = 1 + ((place - 2 * bits) << bits) + take(bits);
      require(code <= 28 && place <= 29 && distance <= content_.size());
      token = {static_cast<uint16_t>(length), static_cast<uint16_t>(distance)};
      const size_t from = content_.size() - distance;
      for (size_t left = length; left > 0;) {
        const size_t count = std::min(left, content_.size() - from);
        content_.append(content_, from, count);
        left -= count;
      }
    }
    require(content_.size() <= room_);
    if (keeps_tokens_) block.tokens.push_back(token);
  }
}

Block Reader::next() {
  Block block;
  const size_t start = content_.size();
  block.last = take(1) != 0;
  const uint32_t kind = take(2);
  require(kind < 3);
  block.kind = static_cast<Block::Kind>(kind);
  if (block.kind == Block::Kind::dynamic) block.header = read_header();
  block.kind == Block::Kind::stored ? read_stored() : read_tokens(block);
  require(bit_ <= 8 * uint64_t{stream_.size()});
  block.size = content_.size() - start;
  ended_ = block.last;
  return block;
}

Bytes Reader::take_content() {
  keeps_tokens_ = false;
  while (!done()) next();
  return std::move(content_);
}

}  // namespace sprout::deflate
