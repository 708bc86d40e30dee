#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/codec/transforms/zstd.hpp"

// zstd frames that state their size, as a compressor makes them in one call. A setting is the level, plus flags.
namespace sprout {
namespace {

constexpr ByteView kMagic = "\x28\xb5\x2f\xfd";
constexpr uint8_t kChecksummed = 0x80;
constexpr uint8_t kAsOld = 0x40;
constexpr std::array<uint8_t, 23> kLevels = {3, 19, 15, 1,  9,  22, 5,  6,  kOldLevel6, 10, 12, 2,
                                             4, 7,  8,  11, 13, 14, 16, 17, 18,         20, 21};
constexpr int kMostThrifty = 19;  // higher levels take hundreds of megabytes for a large frame
constexpr size_t kMostLavish = 2'000'000;
constexpr size_t kMostFalseStarts = 1000;  // each may have cost a walk through all the bytes

std::vector<Block> scan(ByteView bytes) {
  std::vector<Block> blocks;
  size_t false_starts = 0;
  for (size_t at = bytes.find(kMagic); at != ByteView::npos && false_starts < kMostFalseStarts;) {
    const auto content_size = ZSTD_getFrameContentSize(&bytes[at], bytes.size() - at);
    const size_t size = ZSTD_findFrameCompressedSize(&bytes[at], bytes.size() - at);
    const bool whole = ZSTD_isError(size) == 0;
    if (whole && content_size <= kMaxBlockContent) blocks.push_back({at, size, static_cast<size_t>(content_size)});
    false_starts += whole ? 0 : 1;
    at = bytes.find(kMagic, at + (whole ? size : 1));
  }
  return blocks;
}

bool decode(ByteView block, std::span<char> content) {
  return ZSTD_decompress(content.data(), content.size(), block.data(), block.size()) == content.size();
}

std::vector<uint8_t> settings(ByteView block) {
  std::vector<uint8_t> all(kLevels.begin(), kLevels.end());
  if ((block[kMagic.size()] & 4) != 0) std::ranges::for_each(all, [](uint8_t& level) { level |= kChecksummed; });
  return all;
}

int level_of(uint8_t setting) { return setting & ~(kChecksummed | kAsOld); }

// Version 1.5 changed the parameters of the middle levels, and gave them another match finder.
void set_old_level_6(ZSTD_CCtx* context, size_t size) {
  constexpr auto kUseRowMatchFinder = static_cast<ZSTD_cParameter>(1011);
  constexpr int kDisable = 2;
  constexpr std::array kNames = {ZSTD_c_windowLog, ZSTD_c_chainLog,     ZSTD_c_hashLog, ZSTD_c_searchLog,
                                 ZSTD_c_minMatch,  ZSTD_c_targetLength, ZSTD_c_strategy};
  constexpr std::array<std::array<int, kNames.size()>, 4> kBySize = {{{14, 14, 14, 4, 4, 8, ZSTD_lazy2},
                                                                      {17, 17, 17, 3, 4, 4, ZSTD_lazy},
                                                                      {18, 18, 19, 3, 5, 4, ZSTD_lazy},
                                                                      {21, 19, 19, 3, 5, 4, ZSTD_greedy}}};
  const auto& values = kBySize[size <= 1 << 14 ? 0 : size <= 1 << 17 ? 1 : size <= 1 << 18 ? 2 : 3];
  ZSTD_CCtx_setParameter(context, kUseRowMatchFinder, kDisable);
  for (size_t i = 0; i < kNames.size(); ++i) ZSTD_CCtx_setParameter(context, kNames[i], values[i]);
}

Bytes encode(ByteView content, uint8_t setting, size_t limit) {
  if (level_of(setting) > kMostThrifty && content.size() > kMostLavish) return {};
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), &ZSTD_freeCCtx);
  if (!context) return {};
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level_of(setting));
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, (setting & kChecksummed) != 0 ? 1 : 0);
  if ((setting & kAsOld) != 0) set_old_level_6(context.get(), content.size());
  // With less room than this, the library may store raw what it would have compressed.
  Bytes block(ZSTD_compressBound(content.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), block.data(), block.size(), content.data(), content.size());
  block.resize(ZSTD_isError(size) == 0 && size <= limit ? size : 0);
  return block;
}

uint64_t speed(uint8_t setting) {
  constexpr std::array<uint64_t, 5> kByFourLevels = {200, 60, 25, 6, 2};
  return kByFourLevels[std::min<size_t>(static_cast<size_t>(level_of(setting) - 1) / 4, kByFourLevels.size() - 1)];
}

}  // namespace

constexpr BlockCodec kZstdFrames{scan, decode, settings, encode, speed};
extern const Transform kZstd = block_transform<kZstdFrames>(6, "zstd");

}  // namespace sprout
