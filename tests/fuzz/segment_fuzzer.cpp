// What sproutd finds on a disk after anything at all has happened to it.
#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/format/placed_files.hpp"
#include "downloader/store/recovery.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace sprout::fuzz {
namespace {

std::vector<Bytes> segment_seeds() {
  const Bytes text = prose(600, 1);
  const Location origin{pack_id("pack"), 40, 200};
  Bytes first;
  append_record(first, {sha256("tiny"), 4}, "tiny", nullptr);
  Bytes second;
  append_record(second, {sha256(text), 600}, encode_chunk(text, 3), &origin);
  return {joined({first, "torn", second})};
}

// Each part that starts with a record gets the right checksum.
Bytes segment_of(std::span<const ByteView> parts) {
  Bytes segment;
  for (const ByteView part : parts) {
    const std::optional<Record> record = record_at(part, 0);
    if (record) {
      const Location origin{record->header.pack, record->header.pack_offset};
      append_record(segment, {record->header.hash, record->header.size}, record->stored, &origin);
    }
    segment += part.substr(record ? record->length() : 0);
  }
  return segment;
}

void read_records(ByteView input) {
  const Bytes segment = segment_of(parts_of(input));
  for (std::optional<size_t> at = 0; (at = next_intact_record(segment, *at));) {
    const Record record = record_at(segment, *at).value();
    Bytes chunk(record.header.size, '\0');
    needs_dictionary(record.stored, chunk.size());
    decode_chunk(record.stored, chunk);
    *at += record.length();
    expect(*at <= segment.size(), "a record ends within its segment");
  }
}

void expect_all_found(const std::string& store, ByteView segment) {
  const downloader::Recovered recovered = downloader::recover_store(store);
  for (std::optional<size_t> at = 0; (at = next_intact_record(segment, *at));) {
    const Record record = record_at(segment, *at).value();
    const auto is_it = [&](Place place) { return place.offset == *at; };
    expect(recovered.table.find(record.header.hash.head(), UINT64_MAX, is_it), "each intact record is recovered");
    *at += record.length();
  }
}

// A store with no index, and then the same with its segment cut short.
void recover(ByteView input) {
  const std::string store = fresh_folder();
  Bytes segment = segment_of(parts_of(input));
  for (int pass = 0; pass < 2; ++pass, segment.resize(segment.size() * 2 / 3)) {
    write_file(segment_path(store, 1), segment);
    expect_all_found(store, segment);
  }
}

// The start of a table's file.
std::vector<Bytes> table_seeds() {
  const std::string store = fresh_folder();
  ChunkTable::create(store, 2, [](ChunkTable& table) {
    for (const uint32_t head : {1U, 1U, 3U}) table.insert(head, {1, head});
  });
  return {read_file(join(store, os::list(store).at(0))).substr(0, 160)};
}

void read_table(ByteView input) {
  const std::string store = fresh_folder();
  Bytes file(input);
  file.resize(48 + 4096 * 16, input.empty() ? '\0' : input.back());
  write_file(join(store, "table-0000000001"), file);
  std::optional<ChunkTable> table = ChunkTable::open(store, os::Access::write);
  if (!table) fail(Fault::corrupt, "no table");
  table->find(1, UINT64_MAX, [](Place) { return false; });
  table->replace(1, {1, 1}, std::nullopt);
  table->insert(4095, {2, 2});
  expect(table->find(4095, UINT64_MAX, [](Place place) { return place == Place{2, 2}; }), "what is added is found");
}

// The record of real files, less the checksum at its end.
std::vector<Bytes> placed_seeds() {
  const std::string path = join(fresh_folder(), "placed");
  const Bytes chunks = BinaryWriter().fixed(sha256("b")).varint(9).take();
  PlacedFilesWriter list("");
  list.add({{"a", os::FileKind::folder, 0755}});
  list.add({{"a/b", os::FileKind::file, 0644}, {chunks, 1, 9}, {9, 1, 2, 0644}, Step::patch, {{1, 5}}});
  list.add({{"c", os::FileKind::link, 0777, "a/b"}});
  save_placed(path, list.finish({sha256("release")}));
  const Bytes bytes = read_file(path);
  return {bytes.substr(0, bytes.size() - sizeof(uint64_t))};
}

void read_placed(ByteView input) {
  const std::string path = join(fresh_folder(), "placed");
  write_file(path, BinaryWriter().raw(input).fixed(checksum(input)).view());
  load_placed_summary(path);
  const PlacedFiles placed = load_placed(path).value_or(PlacedFiles());
  for (size_t i = 0; i < placed.size(); ++i) expect(is_canonical(placed[i].path), "a path inside the install");
}

}  // namespace

std::vector<Parser> parsers() {
  return {{"records", segment_seeds, read_records},
          {"recovery", segment_seeds, recover},
          {"table", table_seeds, read_table},
          {"placed", placed_seeds, read_placed}};
}

}  // namespace sprout::fuzz
