#pragma once

#include <optional>
#include <string>

#include "core/format/chunk.hpp"

// A segment is an append-only file of records, each a header and one chunk. A record proves itself, so a reader needs
// to trust neither the table that led to it nor the disk.
namespace sprout {

inline constexpr uint32_t kSegmentSize = 16'000'000;

struct Place {
  uint32_t segment = 0;  // from 1
  uint32_t offset = 0;

  uint64_t packed() const { return uint64_t{segment} << 32 | offset; }
  static Place unpack(uint64_t packed) { return {static_cast<uint32_t>(packed >> 32), static_cast<uint32_t>(packed)}; }
  auto operator<=>(const Place&) const = default;
};

struct RecordHeader {
  static constexpr uint32_t kMagic = 0x01'52'70'53;  // "SpR" and the format's version

  uint32_t magic = kMagic;
  uint32_t stored_size = 0;  // less than `size` if the chunk is kept as downloaded, a zstd frame
  uint32_t size = 0;
  uint32_t pack_offset = 0;  // with `pack`, where the stored bytes came from; zeros if they are not as downloaded
  PackId pack;
  Hash hash;
  uint64_t checksum = 0;  // of the stored bytes, seeded by the fields above
};
static_assert(sizeof(RecordHeader) == 72);

struct Record {
  RecordHeader header;
  ByteView stored;

  uint32_t length() const { return sizeof header + header.stored_size; }
  bool is_decoded() const { return header.stored_size == header.size; }
  bool is_intact() const;
};

// `origin` is where `stored` was downloaded from, if it is unchanged since.
void append_record(Bytes& out, const ChunkRef& chunk, ByteView stored, const Location* origin);
// The record at this offset, if a whole one lies there. Its checksum is not yet checked.
std::optional<Record> record_at(ByteView segment, size_t offset);
// The offset of the first intact record at or after `offset`, passing over damage.
std::optional<size_t> next_intact_record(ByteView segment, size_t offset);

std::string segment_path(const std::string& store, uint32_t segment);
std::optional<uint32_t> segment_number(std::string_view file_name);

}  // namespace sprout
