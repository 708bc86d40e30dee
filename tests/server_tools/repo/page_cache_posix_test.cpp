#include "tests/support/page_cache_posix.hpp"

#include "server_tools/repo/folder_repo.hpp"

namespace sprout::ops {
namespace {

using test::PageCache;

TEST_F(PageCache, PacksLeaveItPastTheShare) {
  const Bytes bytes = test::noise(1'000'000, 1);
  FolderRepo repo(folder_ / "repo", bytes.size());
  for (const char* object : {"packs/first", "packs/second"}) {
    const std::unique_ptr<Upload> upload = repo.start_upload("packs", bytes.size());
    upload->append(bytes);
    ASSERT_TRUE(upload->finish(object));
  }
  EXPECT_TRUE(is_cached(folder_ / "repo/packs/first"));
  EXPECT_FALSE(is_cached(folder_ / "repo/packs/second"));
  EXPECT_EQ(repo.read("packs/second"), bytes);
}

}  // namespace
}  // namespace sprout::ops
