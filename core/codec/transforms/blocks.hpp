#pragma once

#include "core/codec/transform.hpp"

// What the transforms of LZ4 and zstd share. Bundles and file-system images hold such blocks among other bytes, each
// in a layout of its own, so blocks are found by their content, and the part is the whole file.
namespace sprout {

inline constexpr size_t kMaxBlockContent = 16'000'000;

struct Block {
  size_t offset = 0;
  size_t size = 0;
  size_t content_size = 0;
};

struct BlockCodec {
  // What look like blocks, ascending and disjoint, in time that is linear in the bytes.
  std::vector<Block> (*scan)(ByteView bytes) = nullptr;
  // Whether the block yields just as many bytes as `content` holds.
  bool (*decode)(ByteView block, std::span<char> content) = nullptr;
  // The settings that may have made a block, likeliest first.
  std::vector<uint8_t> (*settings)(ByteView block) = nullptr;
  // Nothing if the setting is unknown or the block would pass `limit` bytes.
  Bytes (*encode)(ByteView content, uint8_t setting, size_t limit) = nullptr;
  // The bytes that `encode` takes in a microsecond, which is as many megabytes a second.
  uint64_t (*speed)(uint8_t setting) = nullptr;
};

// As in Transform.
std::vector<Part> find_blocks(const BlockCodec& codec, const FileView& file);
std::optional<Opened> open_blocks(const BlockCodec& codec, const PartBytes& part, const PartBytes& old);
Bytes open_old_blocks(const BlockCodec& codec, ByteView recipe, ByteView old, size_t room);
Bytes close_blocks(const BlockCodec& codec, ByteView recipe, ByteView content, size_t size);

template <const BlockCodec& kCodec>
constexpr Transform block_transform(uint8_t id, const char* name) {
  return {id,
          name,
          [](const FileView& file) { return find_blocks(kCodec, file); },
          [](const PartBytes& part, const PartBytes& old) { return open_blocks(kCodec, part, old); },
          [](ByteView recipe, ByteView old, size_t room) { return open_old_blocks(kCodec, recipe, old, room); },
          [](ByteView recipe, ByteView content, ByteView /*old*/, size_t size) {
            return close_blocks(kCodec, recipe, content, size);
          }};
}

}  // namespace sprout
