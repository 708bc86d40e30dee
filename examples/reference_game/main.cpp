// Meadow: an open world that streams through Sprout's public API.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <thread>

#include "jpeg.hpp"
#include "score.hpp"
#include "screen.hpp"

namespace meadow {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr double kFrameSeconds = 1.0 / 60;
constexpr double kLongestStep = 0.125;  // of a frame in a sped-up walk
constexpr double kPortalSeconds = 1.5;  // from pressing T, in which the far side starts to load
constexpr double kScreenshotInterval = 5;

struct Options {
  bool headless = false;
  bool pace = false;
  bool whole_files = false;
  uint32_t route = 1;
  double seconds = 0;
  double speed = 1;
  double teleport_every = 0;
  std::string screenshots;
};

class Game {
 public:
  explicit Game(Options options)
      : options_(std::move(options)), streaming_(options_.whole_files, options_.headless ? 0 : 0.1) {
    streaming_.on_load = [this](const std::string& what) { score_.loaded(what); };
    if (!options_.headless || !options_.screenshots.empty()) screen_.emplace(options_.headless);
  }

  void run() {
    start();
    Clock::time_point last = Clock::now();
    double work = 0;
    while (!quit_ && (options_.seconds == 0 || time_ < options_.seconds)) {
      std::this_thread::sleep_for(Seconds(std::min(kFrameSeconds, kLongestStep / options_.speed) - work));
      const Clock::time_point now = Clock::now();
      const double seconds = Seconds(now - std::exchange(last, now)).count() * options_.speed;
      frame(options_.speed > 1 ? std::min(seconds, kLongestStep) : seconds, work);
      work = Seconds(Clock::now() - now).count();
    }
    fmt::print("{}\n", score_.to_json());
  }

 private:
  // Waits only for what is installed: the overview, which tells the world's size, and the ground at the start.
  void start() {
    const auto wait_until = [&](sprout_point place, const auto& ready) {
      for (int waited = 0; !ready() && waited < 500; ++waited) {
        streaming_.update({.position = place, .seconds = 0.01});
        std::this_thread::sleep_for(Seconds(0.01));
      }
    };
    wait_until({-1e4, -1e4}, [&] { return !streaming_.overview().bytes.empty(); });
    if (streaming_.overview().bytes.empty())
      throw std::runtime_error("there is no world here; make one with make-meadow");
    const int cells = decode_jpeg(streaming_.overview().bytes).width / kOverviewPixels;
    player_.emplace(cells * kCellSize, options_.route);
    wait_until(player_->position, [&] {
      const auto is_drawn = [](const Patch& patch) { return patch.best.slot != SPROUT_NO_SLOT; };
      return !streaming_.patches().empty() && std::ranges::all_of(streaming_.patches(), is_drawn);
    });
  }

  void frame(double seconds, double last_work) {
    const auto every = [&](double interval) {
      return std::floor((time_ + seconds) / interval) > std::floor(time_ / interval);
    };
    const bool shoot = !options_.screenshots.empty() && every(kScreenshotInterval);
    if (options_.teleport_every > 0 && every(options_.teleport_every)) portal_ = {player_->random_place(), time_};
    time_ += seconds;
    move(seconds);

    const sprout_viewer viewer = {player_->position, player_->velocity, seconds, last_work};
    const Clock::time_point before = Clock::now();
    streaming_.update(viewer);
    score_.frame(streaming_, viewer, Seconds(Clock::now() - before).count());

    if (options_.headless && !shoot) return;
    screen_->draw(streaming_, *player_, riding_);
    if (overlay_) draw_overlay(screen_->renderer(), streaming_, *player_, score_.complete_now());
    if (shoot) screen_->save(fmt::format("{}/{:03.0f}.jpg", options_.screenshots, std::floor(time_)));
    screen_->show();
  }

  void move(double seconds) {
    if (!options_.headless) take_keys();
    if (roaming_) options_.pace ? player_->pace() : player_->roam(seconds);
    player_->advance(seconds);
    if (!portal_ || time_ < portal_->second) return;
    player_->position = std::exchange(portal_, std::nullopt)->first;
    score_.teleported();
  }

  void take_keys() {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      const SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
      quit_ |= event.type == SDL_QUIT || key == SDLK_ESCAPE;
      overlay_ ^= key == SDLK_TAB;
      riding_ ^= key == SDLK_r;
      if (key != SDLK_t) continue;
      portal_ = {player_->random_place(), time_ + kPortalSeconds};
      streaming_.expect_teleport(portal_->first, kPortalSeconds);
    }
    const Uint8* down = SDL_GetKeyboardState(nullptr);
    const int x = (down[SDL_SCANCODE_RIGHT] | down[SDL_SCANCODE_D]) - (down[SDL_SCANCODE_LEFT] | down[SDL_SCANCODE_A]);
    const int y = (down[SDL_SCANCODE_DOWN] | down[SDL_SCANCODE_S]) - (down[SDL_SCANCODE_UP] | down[SDL_SCANCODE_W]);
    roaming_ &= x == 0 && y == 0 && riding_;
    if (!roaming_) player_->steer(x, y, riding_ ? kRidingSpeed : kWalkingSpeed);
  }

  Options options_;
  Score score_;
  Streaming streaming_;
  std::optional<Screen> screen_;
  std::optional<Player> player_;
  std::optional<std::pair<sprout_point, double>> portal_;  // where to, and when
  double time_ = 0;
  bool roaming_ = true;  // until a key is pressed
  bool riding_ = true;
  bool overlay_ = true;
  bool quit_ = false;
};

}  // namespace
}  // namespace meadow

int main(int count, char** arguments) try {
  meadow::Options options;
  CLI::App app("An open world that streams as you ride. When it ends, it prints how well streaming kept up.");
  CLI::Option* headless = app.add_flag("--headless", options.headless, "Open no window");
  app.add_option("--route", options.route, "The seed of the route that it rides until you steer");
  app.add_option("--seconds", options.seconds, "End after this time")->check(CLI::PositiveNumber);
  app.add_option("--speed", options.speed, "Run so many times faster")->check(CLI::PositiveNumber);
  app.add_option("--teleport-every", options.teleport_every, "Teleport unannounced after so many seconds");
  app.add_option("--screenshots", options.screenshots, "Save one every 5 s")->check(CLI::ExistingDirectory);
  app.add_flag("--pace", options.pace, "Ride to and fro over a cell border");
  app.add_flag("--whole-files", options.whole_files, "For comparison, load whole cells as they come into view")
      ->needs(headless);
  CLI11_PARSE(app, count, arguments);
  SDL_SetMainReady();
  meadow::Game(options).run();
  SDL_Quit();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
