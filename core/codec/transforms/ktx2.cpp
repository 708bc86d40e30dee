#include <algorithm>
#include <array>
#include <unordered_set>

#include "core/codec/lzma.hpp"
#include "core/codec/texture/levels.hpp"
#include "core/codec/transforms/zstd.hpp"
#include "core/codec/zstd/huffman.hpp"
#include "core/format/binary.hpp"

// KTX2 textures of UASTC blocks. The recipe says whether the blocks are coded, lists the opened levels, counted, and
// then holds the coded blocks. For each level it lists the bytes before it, its size, its blocks in a row and in all,
// its zstd setting or zero, its counted mends, and the old level's size and, unless that is zero, offset.
// The content is the rest of the file, with the blocks in their places if they are not coded.
namespace sprout {
namespace {

using uastc::kBlockSize;

constexpr const char* kWhat = "a texture";
constexpr ByteView kMagic = "\xabKTX 20\xbb\r\n\x1a\n";
constexpr size_t kLeastFile = 2000;
constexpr size_t kProbeSize = 1024;
constexpr uint32_t kMostLevels = 16;
constexpr uint32_t kZstdScheme = 2;
constexpr char kUastcModel = '\xa6';
constexpr size_t kMostBlocks = (size_t{1} << 24) / kBlockSize;  // in a level: 4096 by 4096 texels
constexpr size_t kMostBlocksPerByte = 16;                       // what zstd shrinks more is left to it
constexpr size_t kLeastOldShare = 50;
constexpr uint8_t kStored = 0;
constexpr size_t kMostInVain = 16'000'000;  // bytes of a file that are compressed in search of a setting
constexpr uint64_t kCodingCost = 5;         // microseconds for a block, beside one for any block

struct Level {
  size_t offset = 0;
  size_t size = 0;
  size_t columns = 0;
  size_t count = 0;
  bool framed = false;
};

// In the file's order, which is smallest first. Layers and faces count as further rows.
std::vector<Level> list_levels(ByteView head, uint64_t file_size) {
  if (!head.starts_with(kMagic)) return {};
  BinaryReader in(head.substr(kMagic.size()), kWhat);
  std::array<uint32_t, 17> fields{};
  for (uint32_t& field : fields) field = in.fixed<uint32_t>();
  const uint32_t count = std::max(fields[7], 1U);
  const uint32_t scheme = fields[8];
  const uint64_t model_at = uint64_t{fields[9]} + 12;
  if (count > kMostLevels || (scheme != 0 && scheme != kZstdScheme)) return {};
  if (model_at >= head.size() || head[static_cast<size_t>(model_at)] != kUastcModel) return {};
  std::vector<Level> levels;
  for (uint32_t i = 0; i < count; ++i) {
    const auto offset = in.fixed<uint64_t>();
    const auto size = in.fixed<uint64_t>();
    const auto content_size = in.fixed<uint64_t>();
    const size_t columns = (std::max(fields[2] >> i, 1U) - 1) / 4 + 1;
    const uint64_t blocks = content_size / kBlockSize;
    const uint64_t end = levels.empty() ? file_size : levels.back().offset;
    in.require(offset <= end && size <= end - offset && (scheme != 0 || size == content_size));
    if (blocks == 0 || blocks > kMostBlocks || content_size % (columns * kBlockSize) != 0) return {};
    levels.push_back(
        {static_cast<size_t>(offset), static_cast<size_t>(size), columns, static_cast<size_t>(blocks), scheme != 0});
  }
  std::ranges::reverse(levels);
  return levels;
}

Bytes blocks_of(ByteView file, const Level& level) {
  BinaryReader in(file, kWhat);
  in.raw(level.offset);
  const ByteView stored = in.raw(level.size);
  Bytes blocks = level.framed ? Bytes(level.count * kBlockSize, '\0') : Bytes(stored);
  in.require(!level.framed || kZstdFrames.decode(stored, blocks));
  return blocks;
}

std::vector<Part> find(const FileView& file) {
  if (file.size < kLeastFile || file.read(0, kMagic.size()) != kMagic) return {};
  uint64_t content_size = 0;
  for (const Level& level : list_levels(file.read(0, kProbeSize), file.size)) content_size += level.count * kBlockSize;
  if (content_size == 0) return {};
  return {{{0, file.size}, "", {}, content_size}};
}

// How a level was compressed.
struct Way {
  uint8_t setting = kStored;
  Bytes mends;
};

class WaySearch {
 public:
  std::optional<Way> find(ByteView frame, ByteView blocks) {
    std::vector<uint8_t> settings = kZstdFrames.settings(frame);
    std::stable_partition(settings.begin(), settings.end(), [&](uint8_t setting) { return setting == last_; });
    for (const uint8_t setting : settings) {
      if (in_vain_ > kMostInVain) break;
      const Bytes ours = kZstdFrames.encode(blocks, setting, frame.size() + frame.size() / 100 + 16);
      if (std::optional<Bytes> mends = ours.empty() ? std::nullopt : find_mends(ours, frame)) {
        last_ = setting;
        return Way{setting, std::move(*mends)};
      }
      in_vain_ += blocks.size();
    }
    return std::nullopt;
  }

 private:
  uint8_t last_ = kOldLevel6;
  size_t in_vain_ = 0;
};

struct OpenLevel {
  Level level;
  Way way;
  Bytes blocks;
  Level old;  // of no size if it is of no use
  Bytes old_blocks;
};

// Takes the old level of the same shape, if enough of its blocks have stayed.
void add_forerunner(OpenLevel& open, ByteView old) {
  const Level& level = open.level;
  for (const Level& each : list_levels(old, old.size())) {
    if (each.columns != level.columns || each.count != level.count || each.framed != level.framed) continue;
    Bytes before = blocks_of(old, each);
    std::unordered_set<ByteView> gone;
    for (size_t i = 0; i < level.count; ++i) gone.insert(uastc::block_at(before, i));
    size_t kept = 0;
    for (size_t i = 0; i < level.count; ++i) kept += gone.erase(uastc::block_at(open.blocks, i));
    if (kept < 2 || kept <= gone.size() / kLeastOldShare) continue;
    open.old = each;
    open.old_blocks = std::move(before);
    return;
  }
}

std::vector<OpenLevel> open_levels(ByteView file, ByteView old) {
  std::vector<OpenLevel> levels;
  WaySearch search;
  size_t room = kMaxContentSize / 2;
  for (const Level& level : list_levels(file, file.size())) {
    if (level.count > level.size * kMostBlocksPerByte || level.count * kBlockSize > room) continue;
    Bytes blocks = blocks_of(file, level);
    std::optional<Way> way = level.framed ? search.find(file.substr(level.offset, level.size), blocks) : Way();
    if (!way) continue;
    room -= blocks.size();
    levels.push_back({level, std::move(*way), std::move(blocks), {}, {}});
    add_forerunner(levels.back(), old);
  }
  return levels;
}

// An encoder may make blocks repeat parts of others for zstd's sake. LZMA finds those repeats, and the model does not.
bool lzma_beats(const std::vector<OpenLevel>& levels, size_t coded_size) {
  size_t stored = 0;
  for (const OpenLevel& open : levels) stored += open.level.size;
  if (coded_size < stored - stored / 8) return false;
  Bytes all;
  for (const OpenLevel& open : levels) all += open.blocks;
  return !lzma_compress(all, {}, coded_size).empty();
}

std::optional<Opened> open(const PartBytes& part, const PartBytes& old) {
  std::vector<OpenLevel> levels = open_levels(part.bytes, old.bytes);
  if (levels.empty()) return std::nullopt;
  RangeCoder coder;
  uastc::LevelCoder model(coder);
  uint64_t coding_cost = 0;
  for (OpenLevel& each : levels) {
    coding_cost += model.code(each.blocks, each.level.columns, each.old_blocks) * kCodingCost + each.level.count;
  }
  const Bytes code = coder.finish();
  const bool coded = !lzma_beats(levels, code.size());

  Opened opened{.cost = coded ? coding_cost : 0, .uses_old = false};
  BinaryWriter list;
  size_t reached = 0;
  for (const auto& [level, way, blocks, before, old_blocks] : levels) {
    const bool uses_old = coded && before.size > 0;
    list.varint(level.offset - reached).varint(level.size).varint(level.columns).varint(level.count);
    list.fixed(way.setting).counted(way.mends).varint(uses_old ? before.size : 0);
    if (uses_old) list.varint(before.offset);
    opened.uses_old = opened.uses_old || uses_old;
    if (level.framed) opened.cost += blocks.size() / kZstdFrames.speed(way.setting);
    opened.content += part.bytes.substr(reached, level.offset - reached);
    if (!coded) opened.content += blocks;
    reached = level.offset + level.size;
  }
  opened.content += part.bytes.substr(reached);
  opened.recipe = BinaryWriter().varint(coded ? 1 : 0).counted(list.view()).raw(coded ? ByteView(code) : "").take();
  return opened;
}

Bytes close(ByteView recipe, ByteView content, ByteView old, size_t size) {
  BinaryReader in(recipe, kWhat);
  const bool coded = in.at_most(1) == 1;
  BinaryReader list(in.counted(), kWhat);
  BinaryReader rest(content, kWhat);
  RangeCoder coder(in.rest());
  uastc::LevelCoder model(coder);
  Bytes part;
  for (uint32_t count = 0; !list.done(); ++count) {
    part += rest.raw(list.at_most(size - part.size()));
    Level level{.size = list.at_most(size - part.size()), .columns = list.at_most(kMostBlocks)};
    level.count = list.at_most(std::min(kMostBlocks, level.size * kMostBlocksPerByte));
    const auto setting = list.fixed<uint8_t>();
    const ByteView mends = list.counted();
    Level before{.size = list.at_most(old.size()), .count = level.count, .framed = setting != kStored};
    if (before.size > 0) before.offset = list.at_most(old.size());
    Bytes blocks = coded ? Bytes(level.count * kBlockSize, '\0') : Bytes(rest.raw(level.count * kBlockSize));
    if (coded) model.code(blocks, level.columns, before.size > 0 ? blocks_of(old, before) : Bytes());
    if (setting != kStored) blocks = mend_frame(kZstdFrames.encode(blocks, setting, SIZE_MAX), mends);
    list.require(blocks.size() == level.size && count < kMostLevels);
    part += blocks;
  }
  return part.append(rest.raw(size - part.size()));
}

}  // namespace

extern const Transform kKtx2{7, "ktx2", find, open, nullptr, close};

}  // namespace sprout
