#include "core/format/pack_index.hpp"

#include <map>

#include "core/format/record_parts.hpp"
#include "core/format/tree_writer.hpp"

// Keys: 's' stage use level path 0 number, for staged items; and the manifest's extent keys. A location is the bytes
// that compression saved, doubled, plus one if a pack and an offset follow; otherwise it comes right after the last.
namespace sprout {
namespace {

constexpr const char* kWhat = "the index of packs";
constexpr size_t kRangesPerRecord = 500;

void write_staged(TreeWriter& out, std::span<const StagedItem> staged) {
  std::map<Bytes, Bytes> records;
  for (const StagedItem& item : staged) {
    size_t next = 0;
    do {
      BinaryWriter key;
      key.raw(PackIndex::staged_prefix(item.stage)).fixed(item.use).varint(item.level);
      key.raw(item.path).fixed('\0').varint(next);
      BinaryWriter value;
      const size_t count = std::min(item.ranges.size() - next, kRangesPerRecord);
      write_ranges(value, std::span(item.ranges).subspan(next, count));
      next += count;
      records[key.take()] = value.take();
    } while (next < item.ranges.size());
  }
  for (const auto& [key, value] : records) out.add(key, value);
}

}  // namespace

Bytes PackIndex::staged_prefix(Stage stage) { return BinaryWriter().fixed('s').fixed(stage).take(); }

void PackIndex::locate(const Manifest& manifest, const Entry& entry, size_t level, Range range,
                       std::vector<LocatedChunk>& out) const {
  manifest.each_extent(entry, level, range, [&](const Extent& extent) {
    const auto record = tree_.find(extent_key(entry.key, level, extent.range.end));
    if (!record) fail(Fault::corrupt, "{} lacks {}", kWhat, entry.path());
    BinaryReader in(record->value, kWhat);
    Location location;
    extent.each_chunk([&](uint64_t offset, const ChunkRef& chunk) {
      const uint32_t code = in.at_most(2 * chunk.size - 1);
      location.offset += location.wire_size;
      location.wire_size = chunk.size - code / 2;
      if (code % 2 == 1) {
        location.pack = in.fixed<PackId>();
        location.offset = in.fixed<uint32_t>();
      }
      in.require(location.end() <= kMaxPackSize);
      if (overlaps(range, offset, chunk)) out.push_back({chunk, location});
    });
  });
}

void PackIndex::each_staged(Stage stage, const std::function<void(const StagedItem&)>& visit) const {
  const Bytes prefix = staged_prefix(stage);
  tree_.scan(prefix, {}, [&](const Tree::Record& record) {
    BinaryReader key(record.key.substr(prefix.size()), kWhat);
    StagedItem item{.stage = stage, .use = key.at_most(Use::list)};
    item.level = key.at_most(kMaxLevels - 1);
    const ByteView path = key.rest();
    item.path = path.substr(0, path.find('\0'));
    BinaryReader value(record.value, kWhat);
    item.ranges = read_ranges(value);
    visit(item);
    return true;
  });
}

void write_pack_index(TreeWriter& out, std::span<const StagedItem> staged, std::span<const EntryDraft> entries,
                      Lookup lookup, const std::function<Location(const Hash&)>& location_of) {
  write_staged(out, staged);
  each_draft_extent(entries, lookup, [&](ByteView key, const LevelDraft&, std::span<const ChunkRef> chunks) {
    BinaryWriter value;
    std::optional<Location> last;
    for (const ChunkRef& chunk : chunks) {
      const Location location = location_of(chunk.hash);
      const bool jumps = !last || last->pack != location.pack || last->end() != location.offset;
      value.varint(2 * uint64_t{chunk.size - location.wire_size} + (jumps ? 1 : 0));
      if (jumps) value.fixed(location.pack).fixed(location.offset);
      last = location;
    }
    out.add(key, value.view());
  });
}

}  // namespace sprout
