#include <sys/stat.h>

#include "core/crypto/sha256.hpp"
#include "downloader/store/store.hpp"
#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

TEST(StoreRoom, NoneIsLeftReservedOnceWhatWasExpectedHasCome) {
  constexpr size_t kCount = 200;
  const test::TempFolder folder;
  Store store(folder.path());
  Bytes bytes = test::noise(100'000, 0);
  const std::shared_ptr<void> expecting = store.expect(kCount * (sizeof(RecordHeader) + bytes.size()));
  for (size_t i = 0; i < kCount; ++i) {
    bytes.replace(0, 8, fmt::format("{:08}", i));
    store.put(std::array{CheckedChunk{{sha256(bytes), static_cast<uint32_t>(bytes.size())}, bytes}}, bytes.size());
  }
  store.sync();
  for (const uint32_t segment : {1, 2}) {
    struct stat status {};
    ASSERT_EQ(::stat(segment_path(folder.path(), segment).c_str(), &status), 0);
    EXPECT_LT(status.st_blocks * 512, status.st_size + 100'000) << "segment " << segment;
  }
}

}  // namespace
}  // namespace sprout::downloader
