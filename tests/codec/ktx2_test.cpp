#include "core/codec/transforms/zstd.hpp"
#include "core/codec/zstd/huffman.hpp"
#include "tests/codec/opening.hpp"
#include "tests/codec/textures.hpp"
#include "tests/support/support.hpp"

namespace sprout {
namespace {

using test::ktx2_of;
using test::noise;
using test::Opening;
using test::slope_blocks;

constexpr uint32_t kSide = 32;
constexpr size_t kSize = size_t{kSide} * kSide * uastc::kBlockSize;

TEST(Ktx2, ANewTextureShrinks) {
  for (const int level : {0, 3, 19}) {
    const Bytes fresh = ktx2_of(slope_blocks(kSide, 0), kSide, level);
    EXPECT_LT(Opening("ktx2", fresh, "").size(), fresh.size() * 4 / 5) << level;
  }
}

TEST(Ktx2, BlocksThatStayOrMoveCostLittle) {
  const Bytes blocks = slope_blocks(kSide, 1);
  const Bytes moved = blocks.substr(kSize / 4) + blocks.substr(0, kSize / 4);
  const Opening opening("ktx2", ktx2_of(moved, kSide, 3), ktx2_of(slope_blocks(kSide, 0), kSide, 3));
  EXPECT_TRUE(opening.opened.uses_old);
  EXPECT_LT(opening.opened.recipe.size(), 100U);
}

TEST(Ktx2, AnUnrelatedOldTextureIsNotNeeded) {
  const Opening opening("ktx2", ktx2_of(slope_blocks(kSide, 0), kSide, 0), ktx2_of(noise(kSize, 1), kSide, 0));
  EXPECT_FALSE(opening.opened.uses_old);
}

TEST(Ktx2, BlocksOfEveryModeAndInvalidOnesComeBack) {
  Bytes blocks = slope_blocks(kSide, 0).substr(kSize / 2) + noise(kSize / 2, 2);
  // Modes leave up to 72 bits unused, which must be zero.
  for (size_t at = kSize / 2; at < kSize; at += uastc::kBlockSize) {
    const size_t zeros = at / uastc::kBlockSize % 10;
    blocks.replace(at + uastc::kBlockSize - zeros, zeros, zeros, '\0');
  }
  EXPECT_LT(Opening("ktx2", ktx2_of(blocks, kSide, 0), "").opened.content.size(), 200U);
}

TEST(Ktx2, BlocksThatRepeatPartsOfOthersAreLeftToLzma) {
  Bytes blocks;
  for (const char pick : noise(kSize / 8, 3)) blocks += noise(8, static_cast<uint8_t>(pick));
  EXPECT_GT(Opening("ktx2", ktx2_of(blocks, kSide, 3), "").opened.content.size(), kSize);
}

TEST(Ktx2, ADamagedRecipeIsSafe) { Opening("ktx2", ktx2_of(slope_blocks(16, 1), 16, 3), "").damage_recipe(); }

// Letters of very different frequencies, with few repeats.
Bytes skewed(size_t size) {
  Bytes all;
  const Bytes masks = noise(size, 5);
  for (const char byte : noise(size, 4)) all += static_cast<char>(byte & (masks[all.size()] | 0x0f));
  return all;
}

TEST(ZstdFrames, LiteralsAreWrittenAsTheLibraryWritesThem) {
  for (const size_t size : {size_t{1000}, size_t{9000}, size_t{60'000}}) {
    const Bytes frame = kZstdFrames.encode(skewed(size), 1, SIZE_MAX);
    const ByteView block = ByteView(frame).substr(10);
    ASSERT_EQ(block[0] & 3, 2) << "the literals have a code of their own";
    EXPECT_TRUE(mend_frame(frame, BinaryWriter().counted(block).view()) == frame) << size;
  }
}

TEST(ZstdFrames, AFrameWithAnotherCodeIsMended) {
  Bytes content = skewed(9000);
  for (int byte = 0; byte < 256; ++byte) content += static_cast<char>(byte);  // so that both codes have every byte
  Bytes other = content;
  for (char& byte : other) byte = static_cast<char>((byte & 0xef) == 0 ? byte ^ 0x10 : byte);
  const Bytes ours = kZstdFrames.encode(content, 1, SIZE_MAX);
  Bytes wanted = mend_frame(ours, BinaryWriter().counted(kZstdFrames.encode(other, 1, SIZE_MAX).substr(10)).view());
  // The literals' header must state their new size: all but the headers and the empty list of sequences.
  const auto header = static_cast<uint32_t>((wanted.size() - 15) << 18 | content.size() << 4 | 10);
  wanted.replace(10, 4, BinaryWriter().fixed(header).view());
  ASSERT_TRUE(kZstdFrames.decode(wanted, other) && other == content && wanted != ours);
  EXPECT_TRUE(mend_frame(ours, find_mends(ours, wanted).value()) == wanted);
}

TEST(ZstdFrames, OtherContentCannotBeMended) {
  const Bytes content = skewed(9000);
  const Bytes other(content.rbegin(), content.rend());
  EXPECT_FALSE(find_mends(kZstdFrames.encode(content, 1, SIZE_MAX), kZstdFrames.encode(other, 1, SIZE_MAX)));
}

TEST(ZstdFrames, ThoseOfTheOldLevel6AreOpened) {
  Bytes text;
  for (const char word : noise(4000, 1)) text += to_hex(noise(3, static_cast<uint8_t>(word)));
  const Bytes frame = kZstdFrames.encode(text, kOldLevel6, SIZE_MAX);
  EXPECT_TRUE(frame != kZstdFrames.encode(text, 6, SIZE_MAX));
  EXPECT_TRUE(Opening("zstd", frame, "").opened.content == text);
}

}  // namespace
}  // namespace sprout
