#include "core/codec/texture/levels.hpp"

#include <unordered_map>
#include <utility>

#include "core/codec/require.hpp"

namespace sprout::uastc {
namespace {

// The kinds of block, after the modes.
constexpr uint32_t kOdd = kModes.size();  // no valid block
constexpr uint32_t kAsOld = 24;           // shifted as the last one was
constexpr uint32_t kAsLeft = 25;
constexpr uint32_t kAsAbove = 26;
constexpr uint32_t kAsFarAgain = 27;
constexpr uint32_t kAsFar = 28;
constexpr uint32_t kAsOldMoved = 29;

// Finds the blocks that a writer has had before.
class Repeats {
 public:
  Repeats(ByteView blocks, ByteView old, size_t columns) : blocks_(blocks), old_(old), columns_(columns) {
    for (size_t index = 0; index < old.size() / kBlockSize; ++index) in_old_.emplace(block_at(old, index), index);
  }

  // The kind, which is kOdd for a new block, and the distance or the shift.
  std::pair<uint32_t, size_t> find(size_t index, size_t last_distance, size_t last_shift) {
    const ByteView block = block_at(blocks_, index);
    const size_t distance = index - std::exchange(latest_.try_emplace(block, index).first->second, index);
    const auto repeats = [&](size_t back) {
      return back > 0 && back <= index && block_at(blocks_, index - back) == block;
    };
    if (const auto place = in_old_.find(block); place != in_old_.end()) {
      const size_t count = old_.size() / kBlockSize;
      if (block_at(old_, (index + last_shift) % count) == block) return {kAsOld, 0};
      if (distance == 0) return {kAsOldMoved, (place->second + count - index) % count};
    }
    if (distance <= 1) return {distance == 0 ? kOdd : kAsLeft, distance};
    return {repeats(columns_) ? kAsAbove : repeats(last_distance) ? kAsFarAgain : kAsFar, distance};
  }

 private:
  ByteView blocks_;
  ByteView old_;
  size_t columns_;
  std::unordered_map<ByteView, size_t> latest_;
  std::unordered_map<ByteView, size_t> in_old_;
};

constexpr Require require{"a delta of a texture"};

}  // namespace

uint32_t LevelCoder::code_kind(uint32_t kind) {
  SymbolOdds<5>& left = kind_odds_[0][kinds_.empty() ? 0 : kinds_.back()];
  SymbolOdds<5>& above = kind_odds_[1][kinds_.size() < columns_ ? 0 : kinds_[kinds_.size() - columns_]];
  uint32_t node = 1;
  for (int bit = 4; bit >= 0; --bit) {
    node = 2 * node + (kind_mixers_[node].flag(coder_, (kind >> bit & 1) != 0, {&left[node], &above[node]}) ? 1 : 0);
  }
  kinds_.push_back(static_cast<uint8_t>(node - 32));
  return node - 32;
}

size_t LevelCoder::code_distance(uint32_t kind, size_t distance) {
  if (kind == kAsFar) distance_ = coder_.number(static_cast<uint32_t>(distance), distances_);
  return kind == kAsLeft ? 1 : kind == kAsAbove ? columns_ : distance_;
}

size_t LevelCoder::code(std::span<char> blocks, size_t columns, ByteView old) {
  const ByteView all(blocks.data(), blocks.size());
  const size_t count = all.size() / kBlockSize;
  require(columns > 0 && count > 0 && all.size() % (columns * kBlockSize) == 0 &&
          (old.empty() || old.size() == all.size()));
  model_->start_level(columns, count / columns,
                      columns_ > 0 && columns / 2 <= columns_ && columns_ <= (columns + 1) / 2);
  columns_ = columns;
  kinds_.clear();
  shift_ = 0;
  Repeats repeats(all, coder_.is_reading() ? ByteView() : old, columns);  // a reader searches nothing
  size_t coded = 0;
  for (size_t index = 0; index < count; ++index) {
    const std::span<char> block = blocks.subspan(index * kBlockSize, kBlockSize);
    auto [kind, distance] = coder_.is_reading() ? std::pair(kAsOld, size_t{0}) : repeats.find(index, distance_, shift_);
    std::optional<Fields> known = kind == kOdd ? unpack(block_at(all, index)) : std::nullopt;
    kind = code_kind(known ? known->mode : kind);
    if (kind < kOdd) {
      Fields fields = known.value_or(Fields{.mode = kind});
      model_->code(index, fields);
      if (coder_.is_reading()) std::ranges::copy(pack(fields), block.begin());
      ++coded;
      continue;
    }
    if (kind == kOdd) {
      for (size_t i = 0; i < kBlockSize; ++i)
        block[i] = static_cast<char>(coder_.symbol(static_cast<uint8_t>(block[i]), bytes_[i]));
    } else if (kind == kAsOld || kind == kAsOldMoved) {
      require(!old.empty());
      if (kind == kAsOldMoved) shift_ = coder_.number(static_cast<uint32_t>(distance), shifts_);
      std::ranges::copy(block_at(old, (index + shift_) % count), block.begin());
    } else {
      distance = code_distance(kind, distance);
      require(distance > 0 && distance <= index);
      std::ranges::copy(block_at(all, index - distance), block.begin());
    }
    if (known = unpack(block_at(all, index)); known) model_->note(index, *known);
  }
  return coded;
}

}  // namespace sprout::uastc
