#include "downloader/apply/staged_syncs.hpp"

#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

TEST(StagedSyncs, AFailedSyncEndsCopyingAndDownloadingAtOnce) {
  const test::TempFolder temp;
  const Site site{temp.path(), temp / "absent"};
  PlacedFilesWriter files(temp.path());
  files.add({{.path = "file"}});
  const Journal journal(files.finish());
  StagedSyncs syncs(site, journal);
  syncs.changed(0, 1'000'000'000);
  const auto keep_copying = [&] {
    for (int i = 0; i < 2000; ++i) {
      syncs.changed(0, 1);
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  };
  EXPECT_THAT(keep_copying, test::fails(Fault::not_found, "absent"));
  EXPECT_THAT([&] { syncs.written({}, 1); }, test::fails(Fault::not_found, "absent"));
}

}  // namespace
}  // namespace sprout::downloader
