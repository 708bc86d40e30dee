#include "server_tools/repo/pack_writer.hpp"

#include <condition_variable>

#include "server_tools/repo/folder_repo.hpp"
#include "server_tools/repo/merged_reads.hpp"
#include "tests/support/support.hpp"

namespace sprout::ops {
namespace {

// Passes for a bucket, in which no write ends until four have begun.
class DistantRepo : public FolderRepo {
 public:
  using FolderRepo::FolderRepo;
  std::optional<std::string> folder() const override { return std::nullopt; }
  bool write_once(const std::string& object, ByteView bytes) override {
    std::unique_lock lock(mutex_);
    ++writes_;
    began_.notify_all();
    EXPECT_TRUE(began_.wait_for(lock, std::chrono::seconds(30), [&] { return writes_ >= 4; }));
    return FolderRepo::write_once(object, bytes);
  }
  Bytes read_range(const std::string& object, Range range) const override {
    ++reads;
    return FolderRepo::read_range(object, range);
  }

  mutable std::atomic<int> reads = 0;

 private:
  std::mutex mutex_;
  std::condition_variable began_;
  int writes_ = 0;
};

TEST(PackWriter, UploadsSeveralAtOnceAndTheyReadBackInMergedRanges) {
  const test::TempFolder folder;
  DistantRepo repo(folder.path());
  PackWriter packs(repo);
  std::vector<Slot> slots;
  for (uint64_t i = 0; i < 60; ++i) {
    slots.push_back(packs.add(test::noise(1000, i)));
    if (i % 10 == 9) packs.close_pack();
  }
  packs.flush();
  std::vector<Location> locations;
  std::vector<Bytes> expected;
  for (uint64_t i = 60; i > 0; i -= 2) {
    locations.push_back(packs.locate(slots[i - 1]));
    expected.push_back(test::noise(1000, i - 1));
  }
  EXPECT_TRUE(read_wires(repo, locations) == expected);
  EXPECT_EQ(repo.reads, 6);
}

}  // namespace
}  // namespace sprout::ops
