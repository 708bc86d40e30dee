#include "core/format/choices.hpp"

#include "core/files.hpp"
#include "core/parallel.hpp"
#include "tests/support/support.hpp"

namespace sprout {
namespace {

struct PlayersChoices : testing::Test {
  PlayersChoices() { make_folders(paths.own()); }

  test::TempFolder temp;
  InstallPaths paths{temp.path()};
};

TEST_F(PlayersChoices, NoChangeIsLostToAnother) {
  const auto add_tag = [&](size_t i) {
    change_choices(paths, [&](Settings& settings) { settings.tags.insert(std::to_string(i)); });
  };
  parallel_for(16, add_tag, 8);
  EXPECT_EQ(load_settings(paths).tags.size(), 16U);
}

TEST_F(PlayersChoices, FillIsChosenOnlyByChoosingIt) {
  change_choices(paths, [](Settings& settings) { settings.metered = true; });
  EXPECT_FALSE(load_choices(paths).fill_chosen);
  EXPECT_EQ(load_settings(paths), Settings{.metered = true});
  change_choices(paths, [](Choices& choices) { choices.choose_fill(FillPolicy::all); });
  change_choices(paths, [](Settings& settings) { settings.sharing = Sharing::off; });
  EXPECT_TRUE(load_choices(paths).fill_chosen);
}

TEST_F(PlayersChoices, ChangingFillChoosesIt) {
  change_choices(paths, [](Settings& settings) { settings.fill = FillPolicy::off; });
  EXPECT_TRUE(load_choices(paths).fill_chosen);
  EXPECT_EQ(load_settings(paths).fill, FillPolicy::off);
}

}  // namespace
}  // namespace sprout
