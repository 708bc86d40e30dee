#include "launcher/setup/setup.hpp"

#include <gtest/gtest.h>

#include "core/os/machine.hpp"

namespace sprout::launcher::setup {
namespace {

TEST(TypedFolder, LosesItsQuotesButNotAnApostrophe) {
  EXPECT_EQ(typed_folder(R"( "D:\My Games" )"), R"(D:\My Games)");
  EXPECT_EQ(typed_folder("'/mnt/My Games' "), "/mnt/My Games");
  EXPECT_EQ(typed_folder("/mnt/Kids'"), "/mnt/Kids'");
}

TEST(TypedFolder, MayStartAtHome) {
  for (const std::string rest : {"", "/Games", "\\Games"})
    EXPECT_EQ(typed_folder("~" + rest), os::home_folder() + rest);
  EXPECT_EQ(typed_folder("~old"), "~old");
}

}  // namespace
}  // namespace sprout::launcher::setup
