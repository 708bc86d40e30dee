// make-meadow FOLDER [CELLS]: writes the reference game's world, CELLS by CELLS large, and its sprout.toml.
// Copy the game and its libraries into the folder first.
#include <fmt/format.h>
#include <sprout/texture.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <future>
#include <span>
#include <thread>
#include <utility>

#include "landscape.hpp"

namespace meadow {
namespace {

namespace fs = std::filesystem;

constexpr std::array<double, 3> kLevelBytes = {250'000, 62'500, 8'000};  // a cell

constexpr const char* kConfig = R"(name = "Meadow"
boot_budget = "{budget}MB"

[launch]
command = ["{program}"]

[[rule]]
match = "ground/*"
priority = "low"

[[rule]]  # the base world, and the cells round the start
match = ["overview.jpg", "models/*"{start}]
priority = "boot"
)";

template <class Item>
void write(const fs::path& path, std::span<const Item> items) {
  std::ofstream out(path, std::ios::binary);
  out.write(reinterpret_cast<const char*>(items.data()), static_cast<std::streamsize>(items.size_bytes()));
  if (!out.flush()) throw std::runtime_error(fmt::format("cannot write {}", path.string()));
}

Picture halve(const Picture& large) {
  Picture small(large.width / 2, large.height / 2);
  for (int y = 0; y < small.height; ++y) {
    const uint8_t* upper = large.at(0, 2 * y);
    const uint8_t* lower = large.at(0, 2 * y + 1);
    for (int i = 0; i < 3 * small.width; ++i) {
      const int left = 2 * i - i % 3;
      small.at(0, y)[i] = static_cast<uint8_t>((upper[left] + upper[left + 3] + lower[left] + lower[left + 3] + 2) / 4);
    }
  }
  return small;
}

// Encodes one cell's pages, steering the quality so that each level comes to its share of bytes.
struct Pager {
  static const void* page(void* user, sprout_page page, size_t* size) {
    auto& self = *static_cast<Pager*>(user);
    const int side = kPagesASide >> page.level;
    const double share = kLevelBytes.at(page.level) / (side * side);
    int& quality = self.qualities.at(page.level);
    if (page.x == 0 && page.y == 0) self.excess = 0;
    for (int attempt = 0; attempt < 8; ++attempt) {
      self.bytes = encode_jpeg(
          self.levels.at(page.level),
          {static_cast<int>(page.x) * kPagePixels, static_cast<int>(page.y) * kPagePixels, kPagePixels, kPagePixels},
          quality);
      const double over = static_cast<double>(self.bytes.size()) - share;
      const int next = std::clamp(quality + (self.excess + over > 0 ? -1 : 1), 50, 100);
      if (std::exchange(quality, next) == next || std::abs(over) < share * (side == 1 ? 0.1 : 0.25)) break;
    }
    self.excess += static_cast<double>(self.bytes.size()) - share;
    *size = self.bytes.size();
    return self.bytes.data();
  }

  std::vector<Picture> levels;
  std::array<int, 3> qualities = {97, 98, 95};
  double excess = 0;
  std::string bytes;
};

std::string cell_path(const char* pattern, int x, int y) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("x", x), fmt::arg("y", y));
}

void make_cell(const fs::path& folder, int x, int y, Picture& overview) {
  Pager pager;
  pager.levels.push_back(paint_cell(x, y));
  while (pager.levels.back().width > kOverviewPixels) pager.levels.push_back(halve(pager.levels.back()));
  sprout_error error;
  const std::string path = (folder / cell_path(kGroundPath, x, y)).string();
  if (sprout_texture_write(path.c_str(), kPagesASide, kPagesASide, Pager::page, &pager, &error) != SPROUT_OK)
    throw std::runtime_error(error.message);
  write<Prop>(folder / cell_path(kPropsPath, x, y), furnish_cell(x, y));
  for (int row = 0; row < kOverviewPixels; ++row)
    std::copy_n(pager.levels.back().at(0, row), 3 * kOverviewPixels,
                overview.at(x * kOverviewPixels, y * kOverviewPixels + row));
}

void write_config(const fs::path& folder, int cells) {
  std::string start;
  for (int y = cells / 2 - 2; y < cells / 2 + 2; ++y) {
    start += ",\n ";
    for (int x = cells / 2 - 2; x < cells / 2 + 2; ++x)
      start += fmt::format("{} \"*/{}_{}.*\"", x == cells / 2 - 2 ? "" : ",", x, y);
  }
  const char* program = fs::exists(folder / "meadow.exe") ? "meadow.exe" : "meadow";
  const int budget = std::min(30, 16 + cells * cells / 450);  // the list of files grows with the world
  write<char>(folder / "sprout.toml", fmt::format(fmt::runtime(kConfig), fmt::arg("budget", budget),
                                                  fmt::arg("program", program), fmt::arg("start", start)));
}

void make_world(const fs::path& folder, int cells) {
  if (cells < 6 || cells > 200) throw std::runtime_error("a world has 6 to 200 cells a side");
  for (const char* part : {"ground", "props", "models"}) fs::create_directories(folder / part);
  Picture overview(cells * kOverviewPixels, cells * kOverviewPixels);
  std::atomic<int> next = 0;
  std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (int cell = next++; cell < cells * cells; cell = next++)
        make_cell(folder, cell % cells, cell / cells, overview);
    });
  }
  for (auto& worker : workers) worker.get();
  write<char>(folder / kOverviewPath, encode_jpeg(overview, {0, 0, overview.width, overview.height}, 80));
  for (int model = 0; kModelPaths[model] != nullptr; ++model)
    write<Corner>(folder / kModelPaths[model], sculpt(static_cast<Model>(model)));
  write_config(folder, cells);
}

}  // namespace
}  // namespace meadow

int main(int count, char** arguments) try {
  if (count < 2 || count > 3) throw std::runtime_error("usage: make-meadow FOLDER [CELLS]");
  meadow::make_world(arguments[1], count == 3 ? std::atoi(arguments[2]) : 20);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
