#include "core/codec/fixed_cuts.hpp"

#include <algorithm>

#include "core/codec/chunker.hpp"
#include "core/codec/zip.hpp"
#include "core/format/paged.hpp"

namespace sprout {
namespace {

// A chunk costs about 45 bytes in the manifest and the index, and a small one compresses badly.
constexpr uint64_t kLeastLoneMember = 16'000;
constexpr uint64_t kAverageRun = 32'000;

// A large member's data is apart even from its own header, whose time changes whenever the archive is made again.
// Small members share chunks, and their names choose where a run of them ends, so that an edit moves no other cut.
std::vector<uint64_t> cuts_between(const std::vector<ZipMember>& members) {
  std::vector<uint64_t> cuts;
  for (const ZipMember& member : members) {
    if (member.data.size() >= kLeastLoneMember) {
      cuts.insert(cuts.end(), {member.data.begin, member.data.end});
    } else if (checksum(member.name) % kAverageRun < member.data.end - member.header || &member == &members.back()) {
      cuts.push_back(member.data.end);
    }
  }
  return cuts;
}

std::vector<uint64_t> find_cuts(uint64_t file_size, const ReadRange& read) try {
  const uint64_t table_size = std::min<uint64_t>(PageTable::size_from(read({0, PageTable::kHeadSize})), file_size);
  if (table_size > 0) return PageTable(read({0, table_size}), file_size).cuts();
  return file_size > kLargestChunk ? cuts_between(list_zip(file_size, read)) : std::vector<uint64_t>();
} catch (const Error&) {
  return {};
}

}  // namespace

FixedCuts::FixedCuts(const os::File& file, uint64_t file_size)
    : cuts_(find_cuts(file_size, [&](Range range) {
        Bytes bytes(static_cast<size_t>(range.size()), '\0');
        file.read_at(range.begin, bytes);
        return bytes;
      })) {}

FixedCuts::FixedCuts(ByteView file)
    : cuts_(find_cuts(file.size(), [&](Range range) {
        Bytes bytes(static_cast<size_t>(range.size()), '\0');
        file.copy(bytes.data(), bytes.size(), static_cast<size_t>(range.begin));
        return bytes;
      })) {}

size_t FixedCuts::chunk_size_at(uint64_t offset, ByteView rest) const {
  const auto next = std::ranges::upper_bound(cuts_, offset);
  return first_chunk_size(next == cuts_.end() ? rest : rest.substr(0, static_cast<size_t>(*next - offset)));
}

}  // namespace sprout
