#include <gmock/gmock.h>

#include "core/clock.hpp"
#include "launcher/window/state/lane.hpp"
#include "launcher/window/state/settings_form.hpp"
#include "launcher/window/state/shared_model.hpp"
#include "launcher/window/state/wrap.hpp"
#include "tests/support/support.hpp"

namespace sprout::launcher::window {
namespace {

using testing::ElementsAre;
using Field = SettingsForm::Field;

std::vector<std::string> wrapped(std::string_view text, double width, size_t most = SIZE_MAX) {
  const auto characters = [](std::string_view part) {
    return static_cast<double>(std::ranges::count_if(part, [](unsigned char c) { return (c & 0xC0) != 0x80; }));
  };
  return wrap(text, width, characters, most);
}

TEST(Wrap, BreaksWhereReadersExpect) {
  EXPECT_THAT(wrapped("one two three\r\n\r\n@& x", 7), ElementsAre("one two ", "three", "", "@& x"));
  EXPECT_THAT(wrapped("abcdefg", 3), ElementsAre("abc", "def", "g"));
  EXPECT_THAT(wrapped("开始游戏。下载", 4), ElementsAre("开始游", "戏。下载"));
  EXPECT_THAT(wrapped("a\x1b\xff", 9), ElementsAre("a??"));
  EXPECT_THAT(wrapped("one two three", 6, 1), ElementsAre("one t…"));
  EXPECT_THAT(wrapped("ab", 0), ElementsAre("a", "b"));
}

TEST(SettingsForm, ChangesOnlyWhatThePlayerChanged) {
  const Installed installed{.channel = "live",
                            .settings = {.quota = 1'234'567'890, .cap_in_play = 123'456},
                            .extras = {{"hd", 1, false}, {"lang:de", 1, true}, {"lang:fr", 1, false}}};
  const SettingsForm before(installed);
  SettingsForm form = before;
  form.typed[Field::cap_in_play] = " ";
  form.typed[Field::cap_out_of_play] = " 2 MB/s ";
  form.extras[2].wanted = true;
  Settings settings = installed.settings;
  ASSERT_FALSE(form.check(Texts("en")));
  form.apply(before, settings);
  EXPECT_EQ(settings, (Settings{.tags = {"lang:de", "lang:fr"}, .quota = 1'234'567'890, .cap_out_of_play = 2'000'000}));
}

TEST(SettingsForm, NamesTheFieldThatIsWrong) {
  for (const auto& [field, text] :
       {std::pair(Field::quota, "20"), {Field::cap_in_play, "fast"}, {Field::channel, "../x"}, {Field::channel, ""}}) {
    SettingsForm form(Installed{.channel = "live"});
    form.typed[field] = text;
    EXPECT_EQ(form.check(Texts("en")).value().field, field) << text;
  }
  EXPECT_EQ(extra_name("lang:pt_BR"), "Português (BR)");
}

TEST(Picture, CoversWithTheMiddleAndSurvivesDamage) {
  Picture wide(30, 10);
  for (int y = 0; y < 10; ++y) {
    for (int x = 7; x < 23; ++x) wide.at(x, y) = {10, 20, 30, 255};
  }
  EXPECT_THAT(cover(wide, 5, 5).pixels, testing::Each(Picture::Pixel{10, 20, 30, 255}));
  for (const char* start : {"", "\xFF\xD8\xFF", "\x89PNG\r\n\x1a\n"})
    EXPECT_TRUE(decode_picture(start + test::noise(99, 1)).empty());
}

TEST(Lane, RunsInOrderAndAStopReachesAllOfIt) {
  Lane lane;
  std::vector<int> order;
  for (const int number : {1, 2, 3}) {
    lane.append([&order, number](const std::stop_token& stop) {
      sleep_unless_stopped(std::chrono::hours(1), stop);
      order.push_back(number);
    });
  }
  lane.stop();
  lane.wait();
  EXPECT_THAT(order, ElementsAre(1, 2, 3));
}

TEST(SharedModel, AQuestionEndsWithItsAnswerOrAStop) {
  SharedModel shared([&] {
    if (const auto question = shared.copy().question; question && question->index() == 0) shared.answer({"eu"});
  });
  EXPECT_THAT(shared.ask(ServerQuestion(), {}), ElementsAre("eu"));
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT([&] { shared.ask(std::vector<LoginField>(), stop.get_token()); }, test::fails(Fault::cancelled));
  EXPECT_FALSE(shared.copy().question);
}

}  // namespace
}  // namespace sprout::launcher::window
