#include "core/codec/zstd/huffman.hpp"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "core/codec/require.hpp"
#include "core/format/binary.hpp"

// The layouts are those of RFC 8878.
namespace sprout {
namespace {

constexpr const char* kWhat = "a zstd frame";
constexpr size_t kMostBits = 11;

constexpr Require require{kWhat};

// Zeros lie before and after the bytes.
size_t bits_at(ByteView bytes, int64_t at, size_t count) {
  size_t value = 0;
  for (size_t i = 0; i < count; ++i, ++at) {
    const auto byte = static_cast<size_t>(at / 8);
    if (at >= 0 && byte < bytes.size()) value |= static_cast<size_t>(bytes[byte] >> at % 8 & 1) << i;
  }
  return value;
}

size_t width_of(size_t value) { return static_cast<size_t>(std::bit_width(value)); }

// The start of a section of Huffman-coded literals.
struct Literals {
  ByteView head;  // the header and the code
  ByteView code;  // empty if it is the last block's
  size_t count = 0;
  size_t size = 0;  // of the section
  bool in_four = false;

  explicit Literals(ByteView section) {
    const size_t format = bits_at(section, 2, 2);
    const size_t header = std::max<size_t>(format, 1) + 2;
    const size_t width = 4 * header - 2;
    count = bits_at(section, 4, width);
    size = header + bits_at(section, static_cast<int64_t>(4 + width), width);
    in_four = format > 0;
    const size_t first = bits_at(section, static_cast<int64_t>(8 * header), 8);
    const size_t code_size = bits_at(section, 0, 1) == 1 ? 0 : 1 + (first < 128 ? first : (first - 126) / 2);
    head = BinaryReader(section, kWhat).raw(header + code_size);
    code = head.substr(header);
  }
};

struct FrameBlock {
  ByteView whole;
  std::optional<Literals> literals;
};

struct Frame {
  ByteView header;
  std::vector<FrameBlock> blocks;
  ByteView checksum;

  explicit Frame(ByteView bytes) {
    const size_t single = bits_at(bytes, 37, 1);
    const size_t size_flag = bits_at(bytes, 38, 2);
    BinaryReader in(bytes, kWhat);
    header = in.raw(6 - single + (size_flag == 0 ? single : size_t{1} << size_flag));
    for (bool last = false; !last;) {
      const ByteView start = in.raw(3);
      const size_t type = bits_at(start, 1, 2);
      const ByteView body = in.raw(type == 1 ? 1 : bits_at(start, 3, 21));
      FrameBlock block{{start.data(), start.size() + body.size()}, {}};
      if (type == 2 && bits_at(body, 1, 1) == 1) require(block.literals.emplace(body).size <= body.size());
      blocks.push_back(block);
      last = bits_at(start, 0, 1) == 1;
    }
    checksum = in.rest();
  }
};

Bytes block_header(size_t size, size_t flags) {
  return BinaryWriter().fixed(static_cast<uint32_t>(size << 3 | flags)).take().substr(0, 3);
}

// The library decodes them, from a frame of blocks that hold nothing else.
Bytes literals_of(const Frame& frame) {
  Bytes bare("\x28\xb5\x2f\xfd\x00\x50", 6);
  size_t count = 0;
  for (const FrameBlock& block : frame.blocks) {
    if (!block.literals) continue;
    bare.append(block_header(block.literals->size + 1, 4)).append(block.whole.substr(3, block.literals->size)) += '\0';
    count += block.literals->count;
  }
  bare += block_header(0, 1);
  Bytes all(count, '\0');
  require(ZSTD_decompress(all.data(), count, bare.data(), bare.size()) == count);
  return all;
}

struct State {
  size_t symbol = 0;
  size_t bits = 0;
  size_t base = 0;
};

// Reads an FSE table off the front of the bytes.
std::vector<State> read_states(ByteView& bytes) {
  const size_t log = bits_at(bytes, 0, 4) + 5;
  require(log <= 6);
  std::vector<State> states(size_t{1} << log);
  std::vector<size_t> shares;  // each one more than its number of states; zero takes one at the top
  int64_t at = 4;
  const auto take = [&](size_t count) {
    return bits_at(bytes, std::exchange(at, at + static_cast<int64_t>(count)), count);
  };
  for (size_t left = states.size(); left > 0;) {
    const size_t half = std::bit_floor(left + 1);
    const size_t short_ones = 2 * half - left - 2;
    size_t share = take(width_of(half) - 1);
    if (share >= short_ones && take(1) == 1) share += half - short_ones;
    shares.push_back(share);
    left -= share == 0 ? 1 : share - 1;
    for (size_t zeros = share == 1 ? 3 : 0; zeros == 3;) shares.insert(shares.end(), zeros = take(2), 1);
    require(shares.size() <= kMostBits + 1);
  }
  bytes.remove_prefix(std::min(bytes.size(), static_cast<size_t>(at + 7) / 8));
  size_t end = states.size();
  for (size_t symbol = 0; symbol < shares.size(); ++symbol) {
    if (shares[symbol] == 0) states[--end].symbol = symbol;
  }
  for (size_t symbol = 0, place = 0; symbol < shares.size(); ++symbol) {
    for (size_t i = 1; i < shares[symbol]; ++i) {
      states[place].symbol = symbol;
      do place = (place + states.size() / 8 * 5 + 3) % states.size();
      while (place >= end);
    }
    shares[symbol] = std::max<size_t>(shares[symbol], 2) - 1;
  }
  for (State& state : states) {
    const size_t next = shares[state.symbol]++;
    state.bits = log + 1 - width_of(next);
    state.base = (next << state.bits) - states.size();
  }
  return states;
}

// Of every byte but the last that occurs.
std::vector<size_t> read_weights(ByteView code) {
  std::vector<size_t> weights;
  const auto first = static_cast<int64_t>(bits_at(code, 0, 8));
  for (int64_t i = 0; i < first - 127; ++i) weights.push_back(bits_at(code, 8 + 4 * (i ^ 1), 4));
  if (first >= 128) return weights;
  require(code.size() > 1);
  code.remove_prefix(1);
  const std::vector<State> states = read_states(code);
  require(!code.empty());
  auto at = static_cast<int64_t>(8 * code.size() + width_of(static_cast<uint8_t>(code.back()))) - 9;
  const auto take = [&](size_t count) { return bits_at(code, at -= static_cast<int64_t>(count), count); };
  std::array<size_t, 2> now{};
  for (size_t& state : now) state = take(width_of(states.size()) - 1);
  for (bool more = true; more && weights.size() < 256; std::swap(now[0], now[1])) {
    const State& state = states[now[0]];
    more = at >= 0;
    weights.push_back(state.symbol);
    now[0] = state.base + take(state.bits);
  }
  return weights;
}

class Code {
 public:
  explicit Code(ByteView code) {
    std::vector<size_t> weights = read_weights(code);
    size_t total = 0;
    for (const size_t weight : weights) total += (size_t{1} << weight) / 2;
    const size_t longest = width_of(total);
    require(weights.size() < words_.size() && longest <= kMostBits);
    weights.push_back(width_of((size_t{1} << longest) - total));
    for (size_t weight = 1, next = 0; weight <= longest; ++weight, next /= 2) {
      for (size_t byte = 0; byte < weights.size(); ++byte) {
        if (weights[byte] == weight) words_[byte] = {next++, longest + 1 - weight};
      }
    }
  }

  Bytes stream(ByteView literals) const {
    Bytes out;
    size_t held = 0;
    size_t count = 0;
    for (auto byte = literals.rbegin(); byte != literals.rend(); ++byte) {
      const auto [word, bits] = words_[static_cast<uint8_t>(*byte)];
      held |= word << count;
      for (count += bits; count >= 8; count -= 8, held >>= 8) out += static_cast<char>(held);
    }
    return out += static_cast<char>(held | size_t{1} << count);
  }

  Bytes four_streams(ByteView literals) const {
    const size_t each = (literals.size() + 3) / 4;
    BinaryWriter sizes;
    Bytes streams;
    for (size_t i = 0; i < 4; ++i) {
      const Bytes one = stream(literals.substr(std::min(i * each, literals.size()), each));
      if (i < 3) sizes.fixed(static_cast<uint16_t>(one.size()));
      streams += one;
    }
    return sizes.take() + streams;
  }

 private:
  std::array<std::pair<size_t, size_t>, 256> words_{};  // and their lengths
};

}  // namespace

std::optional<Bytes> find_mends(ByteView frame, ByteView wanted) {
  if (frame == wanted) return Bytes();
  const Frame ours(frame);
  const Frame theirs(wanted);
  if (ours.blocks.size() != theirs.blocks.size()) return std::nullopt;
  BinaryWriter mends;
  for (size_t i = 0; i < ours.blocks.size(); ++i) {
    const FrameBlock& our = ours.blocks[i];
    const FrameBlock& their = theirs.blocks[i];
    if (our.whole == their.whole) {
      mends.counted({});
    } else if (our.literals && their.literals && our.literals->count == their.literals->count) {
      mends.counted(their.literals->head);
    } else {
      return std::nullopt;
    }
  }
  return mend_frame(frame, mends.view()) == wanted ? std::optional(mends.take()) : std::nullopt;
}

Bytes mend_frame(ByteView frame, ByteView mends) {
  if (mends.empty()) return Bytes(frame);
  const Frame ours(frame);
  const Bytes all = literals_of(ours);
  BinaryReader literals(all, kWhat);
  BinaryReader heads(mends, kWhat);
  Bytes out(ours.header);
  ByteView code;
  for (const FrameBlock& block : ours.blocks) {
    const ByteView head = heads.counted();
    const ByteView own = literals.raw(block.literals ? block.literals->count : 0);
    const std::optional<Literals> wanted = head.empty() ? block.literals : Literals(head);
    if (wanted && !wanted->code.empty()) code = wanted->code;
    if (head.empty() || !block.literals || !wanted) {
      out += block.whole;
      continue;
    }
    Bytes body = Bytes(wanted->head) + (wanted->in_four ? Code(code).four_streams(own) : Code(code).stream(own));
    body += block.whole.substr(3 + block.literals->size);
    out += block_header(body.size(), bits_at(block.whole, 0, 3)) + body;
  }
  return out.append(ours.checksum);
}

}  // namespace sprout
