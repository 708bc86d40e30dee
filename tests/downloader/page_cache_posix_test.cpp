#include "tests/support/page_cache_posix.hpp"

#include "core/crypto/sha256.hpp"
#include "downloader/apply/staged_syncs.hpp"
#include "downloader/store/store.hpp"

namespace sprout::downloader {
namespace {

using test::PageCache;

TEST_F(PageCache, AStoresSegmentsLeaveItPastTheShare) {
  Store store(folder_.path(), kSegmentSize);
  Bytes bytes = test::noise(100'000, 0);
  std::vector<ChunkRef> chunks;
  while (!os::info(segment_path(folder_.path(), 3))) {
    bytes.replace(0, 8, fmt::format("{:08}", chunks.size()));
    chunks.push_back({sha256(bytes), static_cast<uint32_t>(bytes.size())});
    store.put(std::array{CheckedChunk{chunks.back(), bytes}}, bytes.size());
  }
  store.sync();
  EXPECT_TRUE(is_cached(segment_path(folder_.path(), 1)));
  EXPECT_FALSE(is_cached(segment_path(folder_.path(), 2)));
  for (const ChunkRef& chunk : chunks) EXPECT_EQ(sha256(store.reader().read(chunk).value()), chunk.hash);
}

TEST_F(PageCache, StagedFilesLeaveItPastTheShare) {
  const Site site{folder_.path(), folder_.path()};
  PlacedFilesWriter files(folder_.path());
  for (const char* path : {"first", "second"}) files.add({{.path = path}});
  const Journal journal(files.finish());
  os::make_folder(site.staging());
  const Bytes bytes = test::noise(33'000'000, 0);
  StagedSyncs syncs(site, journal, bytes.size());
  for (const size_t entry : {0, 1}) {
    os::File(journal.staged(site, entry), os::Open::create).write_at(0, bytes);
    syncs.changed(entry, bytes.size());
    syncs.written({&entry, 1}, bytes.size());
  }
  syncs.end();
  EXPECT_TRUE(is_cached(journal.staged(site, 0)));
  EXPECT_FALSE(is_cached(journal.staged(site, 1)));
}

}  // namespace
}  // namespace sprout::downloader
