#include "downloader/store/unsynced.hpp"

#include <gtest/gtest.h>

#include <optional>

#include "downloader/store/sync_step.hpp"

namespace sprout::downloader {
namespace {

TEST(Unsynced, ASyncIsDueLongBeforeTheWriterMustWait) {
  Unsynced writer;
  writer.add(kSyncStep - 1);
  EXPECT_FALSE(writer.is_due());
  writer.add(1);
  EXPECT_TRUE(writer.is_due());
  EXPECT_FALSE(writer.is_too_much());
  writer.add(kMostUnsynced - kSyncStep);
  EXPECT_TRUE(writer.is_too_much());
  writer.remove(kMostUnsynced);
  EXPECT_FALSE(writer.is_due());
}

TEST(Unsynced, TwoWritersShareTheLimit) {
  std::optional<Unsynced> store(std::in_place);
  Unsynced staging;
  store->add(kMostUnsynced - 10);
  staging.add(10);
  EXPECT_TRUE(staging.is_too_much());
  staging.remove(10);
  store->add(10);
  EXPECT_FALSE(staging.is_too_much()) << "it has nothing to sync, so nothing would wake it";

  staging.add(10);
  store.reset();
  EXPECT_FALSE(staging.is_too_much());
  EXPECT_TRUE(staging.is_due()) << "it may be waiting for that sync already";
}

}  // namespace
}  // namespace sprout::downloader
