#include "core/format/segment.hpp"

#include <charconv>

#include "core/limits.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

constexpr std::string_view kSuffix = ".segment";

uint64_t checksum_of(const RecordHeader& header, ByteView stored) {
  return checksum(stored, checksum({reinterpret_cast<const char*>(&header), offsetof(RecordHeader, checksum)}));
}

}  // namespace

bool Record::is_intact() const { return header.checksum == checksum_of(header, stored); }

void append_record(Bytes& out, const ChunkRef& chunk, ByteView stored, const Location* origin) {
  RecordHeader header{.stored_size = static_cast<uint32_t>(stored.size()), .size = chunk.size, .hash = chunk.hash};
  if (origin != nullptr) {
    header.pack = origin->pack;
    header.pack_offset = origin->offset;
  }
  header.checksum = checksum_of(header, stored);
  out.append(reinterpret_cast<const char*>(&header), sizeof header).append(stored);
}

std::optional<Record> record_at(ByteView segment, size_t offset) {
  Record record;
  RecordHeader& header = record.header;
  if (offset > segment.size() || segment.size() - offset < sizeof header) return std::nullopt;
  std::memcpy(&header, segment.data() + offset, sizeof header);
  record.stored = segment.substr(offset + sizeof header, header.stored_size);
  const bool whole = header.magic == RecordHeader::kMagic && record.stored.size() == header.stored_size &&
                     header.stored_size <= header.size && header.size <= kMaxChunkSize;
  return whole ? std::optional(record) : std::nullopt;
}

std::optional<size_t> next_intact_record(ByteView segment, size_t offset) {
  const ByteView magic(reinterpret_cast<const char*>(&RecordHeader::kMagic), sizeof RecordHeader::kMagic);
  for (; (offset = segment.find(magic, offset)) != ByteView::npos; ++offset) {
    if (const auto record = record_at(segment, offset); record && record->is_intact()) return offset;
  }
  return std::nullopt;
}

std::string segment_path(const std::string& store, uint32_t segment) {
  return join(store, fmt::format("{:08}{}", segment, kSuffix));
}

std::optional<uint32_t> segment_number(std::string_view file_name) {
  uint32_t number = 0;
  const char* end = file_name.data() + file_name.size();
  const auto [rest, status] = std::from_chars(file_name.data(), end, number);
  return status == std::errc() && std::string_view(rest, end) == kSuffix ? std::optional(number) : std::nullopt;
}

}  // namespace sprout
