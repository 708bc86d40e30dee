#include "server_tools/verify_url/cache_rule.hpp"

#include <gtest/gtest.h>

namespace sprout::ops {
namespace {

TEST(CacheRule, IsWhatASharedCacheObeys) {
  EXPECT_EQ(shared_lifetime(""), std::nullopt);
  EXPECT_EQ(shared_lifetime("public, no-transform"), std::nullopt);
  EXPECT_EQ(shared_lifetime("Public,Max-Age=\"30\""), 30);
  EXPECT_EQ(shared_lifetime("s-maxage=600, max-age=5"), 600);
  EXPECT_EQ(shared_lifetime("max-age=600, no-cache"), 0);
  EXPECT_EQ(shared_lifetime("max-age=soon"), 0);
}

}  // namespace
}  // namespace sprout::ops
