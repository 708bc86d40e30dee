#include <FL/Fl.H>
#include <atomic>
#include <cstdio>

#include "core/os/process.hpp"
#include "core/os/surroundings.hpp"
#include "launcher/window/view/main_window.hpp"
#include "launcher/window/view/system.hpp"

namespace sprout::launcher::window {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

constexpr const char* kUsage =
    "Installs, plays and updates a game that is published with Sprout, in a window.\n\n"
    "  sprout-window DIR                an install's folder\n"
    "  sprout-window DIR --uninstall    asks, and removes it\n"
    "  sprout-window --installer FILE   offers to install what an installer holds\n";

// A quick disk gives the window its name and banner before it shows, and a slow one does not hold it up.
constexpr Seconds kOpeningTime = 60ms;

std::atomic<bool> interrupted = false;

void show_centred(MainWindow& window) {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  Fl::screen_work_area(x, y, width, height);
  window.position(x + std::max(0, width - window.w()) / 2, y + std::max(0, height - window.h()) / 2);
  window.show();
}

int run_window(const Words& words) {
  Fl::lock();  // before any thread may call Fl::awake
  os::on_interrupt([] {
    if (interrupted.exchange(true)) std::_Exit(130);
    Fl::awake();
  });
  Controller controller([] { Fl::awake(); });
  words[0] == "--installer" ? controller.open_installer(words[1]) : controller.open_install(words[0]);
  const Texts texts(os::user_language());
  start_painting(texts.language());
  MainWindow window(controller, texts);
  if (words.back() == "--uninstall") window.ask_to_uninstall();
  for (const auto limit = Clock::now() + kOpeningTime; controller.model().task == Task::open && Clock::now() < limit;) {
    Fl::wait(Seconds(limit - Clock::now()).count());
  }
  window.refresh();
  show_centred(window);
  // A game reads through this process and would end with it, so a closed window waits for the game.
  while (!interrupted && (window.shown() != 0 || controller.model().step == PlayStep::game)) {
    Fl::wait(Seconds(24h).count());
    if (window.shown() != 0) window.refresh();
  }
  window.hide();
  Fl::flush();
  return 0;
}

int run(const Words& words) {
  if (words == Words{"--version"}) return std::puts("sprout-window " SPROUT_VERSION) < 0 ? 1 : 0;
  if (words == Words{"--help"}) return std::fputs(kUsage, stdout) < 0 ? 1 : 0;
  const bool folder = !words.empty() && !words[0].starts_with("--");
  if (words.size() == 2 ? !(folder ? words[1] == "--uninstall" : words[0] == "--installer")
                        : !folder || words.size() > 2) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  if (has_display()) return run_window(words);
  std::fputs("sprout-window: there is no display to open a window on; 'sprout' does the same in a terminal\n", stderr);
  return setup::kNoDisplay;
}

}  // namespace
}  // namespace sprout::launcher::window

int main(int argc, char** argv) { return sprout::launcher::window::run(sprout::os::start_program(argc, argv)); }
