#include "downloader/store/store.hpp"

#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/os/process.hpp"
#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

struct Chunk {
  Chunk(size_t size, uint64_t seed) : bytes(test::noise(size, seed)), ref{sha256(bytes), static_cast<uint32_t>(size)} {}

  Bytes bytes;
  ChunkRef ref;
};

std::vector<Chunk> put_chunks(Store& store, size_t count, size_t size, uint64_t seed = 0) {
  std::vector<Chunk> chunks;
  for (size_t i = 0; i < count; ++i) {
    const Chunk& chunk = chunks.emplace_back(size, seed + i);
    store.put(std::array{CheckedChunk{chunk.ref, chunk.bytes}}, chunk.bytes.size());
  }
  return chunks;
}

size_t readable(const StoreReader& reader, const std::vector<Chunk>& chunks) {
  return std::ranges::count_if(chunks, [&](const Chunk& chunk) {
    const std::optional<Bytes> bytes = reader.read(chunk.ref);
    EXPECT_TRUE(!bytes || bytes == chunk.bytes);
    return bytes.has_value();
  });
}

TEST(Store, AReaderFollowsNewChunksAcrossTableGrowthAndRestarts) {
  const test::TempFolder folder;
  const StoreReader reader(folder.path(), SegmentMaps::kForPlay);
  for (uint64_t run = 0; run < 3; ++run) {
    Store store(folder.path());
    EXPECT_EQ(readable(reader, put_chunks(store, 3000, 20, run * 3000)), 3000U);
  }
}

TEST(Store, InPlayItLeavesTheLimitOnUnsyncedBytesToOtherWriters) {
  const test::TempFolder folder;
  Store store(folder.path());
  store.make_way_while([] { return true; });
  const Chunk chunk(100, 1);
  store.put(std::array{CheckedChunk{chunk.ref, chunk.bytes}}, 1'000'000'000);
  EXPECT_TRUE(Unsynced::has_room(0));
}

TEST(Store, AReaderLetsGoOfRetiredTablesButNotUnderAnotherThread) {
  const test::TempFolder folder;
  std::optional<Store> store(folder.path());
  const std::vector<Chunk> chunks = put_chunks(*store, 50, 20);
  store.reset();
  const auto descriptors = [] { return os::platform() == "linux" ? os::list("/proc/self/fd").size() : 0; };
  const StoreReader reader(folder.path(), SegmentMaps::kForPlay);
  ASSERT_EQ(readable(reader, chunks), chunks.size());
  const size_t before = descriptors();
  {
    const auto play = [&](const std::stop_token& stop) {
      while (!stop.stop_requested()) ASSERT_EQ(readable(reader, chunks), chunks.size());
    };
    const std::jthread first(play);
    const std::jthread second(play);
    for (int round = 0; round < 50; ++round) {
      ChunkTable::create(folder.path(), chunks.size(), [&](ChunkTable& next) {
        const ChunkTable last = ChunkTable::open(folder.path(), os::Access::read).value();
        last.each([&](uint64_t head, Place place) { next.insert(head, place); });
      });
      ASSERT_EQ(readable(reader, chunks), chunks.size());
    }
  }
  EXPECT_EQ(descriptors(), before);
}

TEST(Store, ASegmentCutAnywhereKeepsItsWholeRecords) {
  constexpr size_t kRecord = sizeof(RecordHeader) + 30;
  for (const size_t length : {size_t{0}, size_t{1}, kRecord - 1, kRecord, 2 * kRecord + 80}) {
    const test::TempFolder folder;
    std::optional<Store> store(folder.path());
    const std::vector<Chunk> chunks = put_chunks(*store, 4, 30);
    store.reset();
    os::File(segment_path(folder.path(), 1), os::Open::edit).resize(length);
    store.emplace(folder.path());
    EXPECT_EQ(readable(store->reader(), chunks), length / kRecord);
    put_chunks(*store, 4, 30);
    store.reset();
    Index::remove(folder.path());
    EXPECT_EQ(readable(Store(folder.path()).reader(), chunks), 4U) << "after a torn record, at " << length;
  }
}

TEST(Store, AnyFlippedByteReadsAsAbsentAndIsReplaced) {
  const test::TempFolder folder;
  Store store(folder.path());
  const std::vector<Chunk> chunks = put_chunks(store, 1, 10);
  const os::File segment(segment_path(folder.path(), 1), os::Open::edit);
  for (size_t i = 0; i < sizeof(RecordHeader) + 10; ++i) {
    const uint64_t offset = store.reader().find(chunks[0].ref.hash).value().place.offset + i;
    Bytes byte(1, '\0');
    segment.read_at(offset, byte);
    byte[0] ^= 4;
    segment.write_at(offset, byte);
    ASSERT_EQ(readable(store.reader(), chunks), 0U) << i;
    put_chunks(store, 1, 10);
  }
}

TEST(Store, RewritingNeverHidesAKeptChunkFromAReader) {
  const test::TempFolder folder;
  Store store(folder.path());
  const std::vector<Chunk> kept = put_chunks(store, 50, 1000);
  const std::vector<Chunk> dead = put_chunks(store, 50, 1000, 50);
  const StoreReader reader(folder.path(), SegmentMaps::kForPlay);
  const StoreReader::Found view = reader.find(dead[0].ref.hash).value();
  {
    const std::jthread game([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) ASSERT_EQ(readable(reader, kept), kept.size());
    });
    for (int round = 0; round < 10; ++round) {
      store.rewrite(store.inventory().back().number, [&](uint64_t head) {
        return std::ranges::any_of(kept, [&](const Chunk& chunk) { return chunk.ref.hash.head() == head; });
      });
    }
  }
  EXPECT_EQ(readable(reader, dead), 0U);
  EXPECT_EQ(view.record.stored, dead[0].bytes) << "a view outlives its segment";
  ASSERT_EQ(store.inventory().size(), 1U);
  EXPECT_EQ(store.inventory()[0].size, 50 * (sizeof(RecordHeader) + 1000));
}

}  // namespace
}  // namespace sprout::downloader
