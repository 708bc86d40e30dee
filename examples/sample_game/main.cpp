// sample-game [LEVEL...]: a game with no screen, which plays through its levels and says what it loads.
// It shows the three ways to read: wait for what it cannot do without, take a stand-in, and ask ahead.
#include <sprout/sprout.hpp>

#include <cstdio>
#include <map>
#include <numeric>

namespace {

namespace sdk = sprout::sdk;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kFrame = 16ms;
constexpr auto kShortestLevel = 500ms;

std::string size_text(uint64_t bytes) {
  return bytes < 1000 ? std::to_string(bytes) + " B" : std::to_string(bytes / 1000) + " KB";
}

// A real game would decode the image, and hand it to the graphics card.
std::string describe_texture(const sdk::File& file) {
  constexpr size_t kWidthAt = 16;
  const std::string png = file.read_all();
  if (png.size() < kWidthAt + 4 || png.compare(1, 3, "PNG") != 0) throw std::runtime_error("a texture is no PNG image");
  uint32_t width = 0;
  for (const unsigned char byte : png.substr(kWidthAt, 4)) width = width << 8 | byte;
  return std::to_string(width) + " px, " + size_text(png.size());
}

class PlayThrough {
 public:
  void play(const std::vector<std::string>& levels) {
    for (size_t i = 0; i < levels.size(); ++i) {
      const std::string folder = "levels/" + levels[i];
      say("Level " + levels[i]);
      load_terrain(folder + "/terrain.bin");
      for (const auto& entry : game_.list(folder + "/textures")) load_texture(folder + "/textures/" + entry.first);
      if (i + 1 < levels.size()) game_.prefetch("levels/" + levels[i + 1] + "/terrain.bin", SPROUT_HIGH);
      run_frames();
    }
    say("Finished, with " + std::to_string(stand_ins_) + " stand-ins shown");
  }

 private:
  void say(const std::string& line) const {
    std::printf("[%5.1f s] %s\n", std::chrono::duration<double>(Clock::now() - started_).count(), line.c_str());
    std::fflush(stdout);
  }

  // Nothing can stand in for the ground under the player's feet, so this read waits.
  void load_terrain(const std::string& path) const {
    const std::string heights = game_.open(path).read_all();
    const uint64_t sum = std::accumulate(heights.begin(), heights.end(), uint64_t{0});
    say("  " + path + ": loaded, " + size_text(heights.size()) + ", heights add up to " + std::to_string(sum));
  }

  void load_texture(const std::string& path) {
    const uint64_t cookie = ++last_cookie_;
    const sdk::File file = game_.open_best(path, cookie).value();
    say("  " + path + (file.is_stand_in() ? ": STAND-IN, " : ": loaded, ") + describe_texture(file));
    if (!file.is_stand_in()) return;
    awaited_[cookie] = path;
    ++stand_ins_;
  }

  // The level lasts until its real textures are in, so that their arrival can be seen.
  void run_frames() {
    say("  playing");
    const auto earliest_end = Clock::now() + kShortestLevel;
    while (!awaited_.empty() || Clock::now() < earliest_end) {
      if (const auto event = game_.next_event(kFrame)) swap_texture(*event);
    }
  }

  void swap_texture(const sprout_event& event) {
    const auto awaited = awaited_.extract(event.cookie);
    if (!awaited) return;
    const std::string& path = awaited.mapped();
    say("  " + path +
        (event.error.status == SPROUT_OK ? ": the real one arrived, " + describe_texture(game_.open(path))
                                         : ": keeping the stand-in, as " + std::string(event.error.message)));
  }

  sdk::Game game_;
  Clock::time_point started_ = Clock::now();
  std::map<uint64_t, std::string> awaited_;  // textures, by cookie
  uint64_t last_cookie_ = 0;
  int stand_ins_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    PlayThrough().play(argc > 1 ? std::vector<std::string>(argv + 1, argv + argc) : std::vector<std::string>{"1"});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sample-game: %s\n", error.what());
    return 1;
  }
}
