#include "server_tools/repo/pack_writer.hpp"

#include <condition_variable>

#include "core/format/release.hpp"
#include "server_tools/repo/folder_repo.hpp"
#include "server_tools/repo/folder_upload.hpp"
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
  std::unique_ptr<Upload> start_upload(const std::string& folder, size_t expected_size) override {
    return Repo::start_upload(folder, expected_size);  // NOLINT(bugprone-parent-virtual-call): it ends in write_once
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
  std::vector<Bytes> wires(locations.size());
  visit_wires(repo, locations, [&](size_t i, ByteView wire) { wires[i] = wire; });
  EXPECT_TRUE(wires == expected);
  EXPECT_EQ(repo.reads, 6);
}

TEST(PackWriter, NamesAPackOfManyPartsByAllItsBytesAndStoresItOnce) {
  const test::TempFolder folder;
  FolderRepo repo(folder.path());
  const Bytes pack = test::noise(3'000'001, 1);
  PackWriter packs(repo);
  for (size_t at = 0; at < pack.size(); at += 50'000) packs.add(ByteView(pack).substr(at, 50'000));
  packs.add_pack(pack);
  packs.flush();
  EXPECT_TRUE(repo.read(pack_object(pack_id(pack))) == pack);
  EXPECT_EQ(os::list(folder / "packs").size(), 1U);
  EXPECT_EQ(packs.bytes_written(), pack.size());
}

TEST(PackWriter, AnOpenPackIsKeptFromGcHoweverOldAndGoesWithItsWriter) {
  const test::TempFolder folder;
  FolderRepo repo(folder.path());
  {
    PackWriter packs(repo);
    packs.add(test::noise(1'000'000, 1));
    const os::FileInfo old{.mode = 0644};
    EXPECT_FALSE(is_abandoned_draft(folder / ("packs/" + os::list(folder / "packs").at(0)), old));
    EXPECT_TRUE(is_abandoned_draft(folder.write(".draft-killed", "half"), old));
  }
  EXPECT_TRUE(os::list(folder / "packs").empty());
}

}  // namespace
}  // namespace sprout::ops
