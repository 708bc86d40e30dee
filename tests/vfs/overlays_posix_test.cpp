#include "tests/support/support.hpp"
#include "vfs/overlays.hpp"

namespace sprout::vfs {
namespace {

TEST(OverlayLinks, AreFollowedOnlyInsideTheFolder) {
  const test::TempFolder folder;
  folder.write("game/notes", "game");
  folder.write("mod/deep/real", "mod");
  const std::string secret = folder.write("secret", "secret!");
  for (const auto& [link, target] : std::map<std::string, std::string>{{"inside", "deep/real"},
                                                                       {"absolute", secret},
                                                                       {"notes", "../secret"},
                                                                       {"out", ".."},
                                                                       {"deep/up", ".."},
                                                                       {"two-steps", "deep/up/../secret"},
                                                                       {"loop", "loop"}}) {
    ASSERT_TRUE(os::make_link(folder / ("mod/" + link), target));
  }
  Overlays files(open_build(folder / "game"));
  files.add(folder / "mod");
  EXPECT_EQ(files.stat("inside", {}).value().sizes[0], 3U);
  EXPECT_EQ(files.stat("notes", {}).value().sizes[0], 4U) << "the game's own";
  for (const char* path : {"absolute", "out/secret", "two-steps", "deep/up/../secret", "loop"}) {
    EXPECT_FALSE(files.stat(path, {})) << path;
    EXPECT_THAT([&] { files.open(path, {}); }, test::fails(Fault::not_found)) << path;
  }
  const auto named = [](const char* name) { return testing::Field(&Listed::name, name); };
  EXPECT_THAT(files.list("", {}), testing::ElementsAre(named("deep"), named("inside"), named("notes")));
}

}  // namespace
}  // namespace sprout::vfs
