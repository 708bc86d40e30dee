#include <fmt/format.h>
#include <stb/stb_easy_font.h>

#include <cmath>

#include "screen.hpp"

namespace meadow {
namespace {

constexpr SDL_Color kText = {226, 232, 240, 255};
constexpr SDL_Color kDim = {140, 154, 172, 255};
constexpr SDL_Color kPanel = {12, 16, 24, 215};
constexpr SDL_Color kLevels[] = {{96, 214, 128, 255}, {226, 196, 84, 255}, {92, 122, 170, 255}};
constexpr SDL_Color kLoading = {214, 84, 76, 255};

void fill(SDL_Renderer* renderer, SDL_Color colour, SDL_FRect place) {
  SDL_SetRenderDrawColor(renderer, colour.r, colour.g, colour.b, colour.a);
  SDL_RenderFillRectF(renderer, &place);
}

void print(SDL_Renderer* renderer, SDL_Color colour, float left, float top, std::string text) {
  constexpr float kSize = 2;
  struct Vertex {
    float x, y, z;
    uint32_t colour;
  };
  std::vector<Vertex> corners(text.size() * 64);
  const auto bytes = static_cast<int>(corners.size() * sizeof(Vertex));
  const size_t quads = stb_easy_font_print(0, 0, text.data(), nullptr, corners.data(), bytes);
  for (size_t i = 0; i < 4 * quads; i += 4) {
    const Vertex& from = corners[i];
    const Vertex& to = corners[i + 2];
    fill(renderer, colour,
         {left + from.x * kSize, top + from.y * kSize, (to.x - from.x) * kSize, (to.y - from.y) * kSize});
  }
}

void draw_cell(SDL_Renderer* renderer, const sprout_cell& cell, float left, float top, float page) {
  const float side = page * kPagesASide - 1;
  fill(renderer, cell.state == SPROUT_CELL_LOADING ? kLoading : SDL_Color{40, 48, 62, 255}, {left, top, side, side});
  const sprout_page_entry* entry = sprout_texture_indirection(cell.texture);
  for (int y = 0; y < kPagesASide && entry != nullptr; ++y) {
    for (int x = 0; x < kPagesASide; ++x, ++entry) {
      if (entry->slot == SPROUT_NO_SLOT) continue;
      SDL_Color colour = kLevels[entry->level];
      if (cell.state == SPROUT_CELL_KEPT) colour.a = 90;
      const float right = x + 1 == kPagesASide ? 1 : 0;
      const float bottom = y + 1 == kPagesASide ? 1 : 0;
      fill(renderer, colour,
           {left + page * static_cast<float>(x), top + page * static_cast<float>(y), page - right, page - bottom});
    }
  }
}

void draw_map(SDL_Renderer* renderer, const Streaming& streaming, sprout_point eye) {
  constexpr int kCells = 7;
  constexpr float kPage = 6;
  constexpr float kSide = kPage * kPagesASide;
  constexpr float kMargin = 18;
  const Cell first = {static_cast<int>(eye.x / kCellSize) - kCells / 2,
                      static_cast<int>(eye.y / kCellSize) - kCells / 2};
  fill(renderer, kPanel, {10, 10, kCells * kSide + 15, kCells * kSide + 15});
  for (int y = 0; y < kCells; ++y) {
    for (int x = 0; x < kCells; ++x) {
      draw_cell(renderer, streaming.ground({first.first + x, first.second + y}),
                kMargin + kSide * static_cast<float>(x), kMargin + kSide * static_cast<float>(y), kPage);
    }
  }
  const auto dot = [&](double east, double south, float size) {
    fill(renderer, {255, 255, 255, 255},
         {kMargin + kSide * static_cast<float>((eye.x + east) / kCellSize - first.first) - size / 2,
          kMargin + kSide * static_cast<float>((eye.y + south) / kCellSize - first.second) - size / 2, size, size});
  };
  dot(0, 0, 5);
  for (int i = 0; i < 63; ++i) dot(kViewRadius * std::cos(i / 10.0), kViewRadius * std::sin(i / 10.0), 1.5F);
}

}  // namespace

void draw_overlay(SDL_Renderer* renderer, const Streaming& streaming, const Player& player, double complete) {
  draw_map(renderer, streaming, player.position);
  float top = kHeight - 104;
  for (const auto& [colour, name] : {std::pair(kLevels[0], "full detail"),
                                     {kLevels[1], "a quarter"},
                                     {kLevels[2], "coarsest"},
                                     {kLoading, "loading"}}) {
    fill(renderer, colour, {18, top, 13, 13});
    print(renderer, kDim, 40, top, name);
    top += 24;
  }

  const sprout_progress link = streaming.link();
  const std::pair<const char*, std::string> rows[] = {
      {"complete", fmt::format("{:.0f}%", 100 * complete)},
      {"link", link.offline != 0 ? "offline" : fmt::format("{} KB/s", link.rate / 1000)},
      {"loads", fmt::format("{}", streaming.pending())},
      {"installed", fmt::format("{} / {} MB", link.install_present / 1'000'000, link.install_size / 1'000'000)}};
  fill(renderer, kPanel, {kWidth - 290, 10, 280, 110});
  top = 22;
  for (const auto& [name, value] : rows) {
    print(renderer, kDim, kWidth - 278, top, name);
    print(renderer, kText, kWidth - 166, top, value);
    top += 24;
  }
  print(renderer, kDim, kWidth - 210, kHeight - 104, "arrows: move\nR: ride or walk\nT: teleport\nTab: this overlay");
}

}  // namespace meadow
