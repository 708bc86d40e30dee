#include "landscape.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace meadow {
namespace {

constexpr int kPixels = kPagesASide * kPagePixels;
constexpr int kStep = 4;  // pixels between the points where the land is worked out
constexpr float kShore = 0.34F;

using Colour = std::array<float, 3>;

uint32_t scramble(int x, int y, uint32_t seed) {
  uint32_t h = static_cast<uint32_t>(x) * 0x9e3779b1U + static_cast<uint32_t>(y) * 0x85ebca77U + seed * 0xc2b2ae3dU;
  h = (h ^ (h >> 16)) * 0x7feb352dU;
  h = (h ^ (h >> 15)) * 0x846ca68bU;
  return h ^ (h >> 16);
}

float chance(int x, int y, uint32_t seed) { return static_cast<float>(scramble(x, y, seed) >> 8) / (1 << 24); }
float between(float from, float to, float share) { return from + (to - from) * share; }

float ease(float from, float to, float value) {
  const float t = std::clamp((value - from) / (to - from), 0.0F, 1.0F);
  return t * t * (3 - 2 * t);
}

// From 0 to 1, for places that are not negative.
float noise(float x, float y, float wavelength, int octaves, uint32_t seed) {
  float sum = 0;
  float weights = 0;
  float weight = 1;
  x /= wavelength;
  y /= wavelength;
  for (int octave = 0; octave < octaves; ++octave, weight /= 2) {
    const int i = static_cast<int>(x);
    const int j = static_cast<int>(y);
    const float u = ease(0, 1, x - static_cast<float>(i));
    const float v = ease(0, 1, y - static_cast<float>(j));
    sum += weight * between(between(chance(i, j, seed), chance(i + 1, j, seed), u),
                            between(chance(i, j + 1, seed), chance(i + 1, j + 1, seed), u), v);
    weights += weight;
    x = x * 2.1F + 0.37F;
    y = y * 2.1F + 0.71F;
  }
  return sum / weights;
}

void blend(Colour& colour, const Colour& other, float share) {
  for (size_t i = 0; i < colour.size(); ++i) colour[i] = between(colour[i], other[i], share);
}

struct Land {
  Land(float x, float y)
      : height(noise(x, y, 170, 4, 21)),
        woods(noise(x, y, 75, 2, 2)),
        road(ease(0.012F, 0.006F, std::abs(noise(x, y, 230, 2, 13) - 0.5F))) {}

  float height;
  float woods;
  float road;
};

Colour colour_of(const Land& land, float mottle, float slope) {
  Colour colour = {142, 168, 78};
  blend(colour, {186, 178, 96}, ease(0.38F, 0.15F, land.woods));
  blend(colour, {72, 118, 62}, ease(0.45F, 0.7F, land.woods));
  blend(colour, {138, 134, 122}, ease(0.75F, 0.8F, land.height + mottle * 0.06F));
  blend(colour, {214, 198, 146}, ease(kShore + 0.028F, kShore + 0.016F, land.height + mottle * 0.01F));
  blend(colour, {190, 160, 114}, land.road);
  for (float& channel : colour) channel *= 1 + std::clamp(slope * 26, -0.22F, 0.22F) + mottle * 0.2F;
  blend(colour, {104, 186, 184}, ease(kShore + 0.002F, kShore - 0.002F, land.height));
  blend(colour, {38, 104, 152}, ease(kShore - 0.004F, kShore - 0.07F, land.height + mottle * 0.01F));
  return colour;
}

float metres(int cell, float share) { return (static_cast<float>(cell) + share) * static_cast<float>(kCellSize); }

// Blades, pebbles and flowers: what only full detail shows.
void add_grain(const Colour& colour, int x, int y, uint8_t* pixel) {
  const uint32_t fine = scramble(x, y, 5);
  const uint32_t tuft = scramble(x / 2, y / 3, 6);
  const bool wet = colour[2] > colour[0] + 20;
  const bool flower = colour[1] > colour[2] + 75 && tuft % 211 == 0;
  const uint32_t coarse = wet ? scramble(x / 7, y / 2, 7) : tuft;
  const float light = (static_cast<float>((fine & 15) + (coarse >> 8 & 31)) - 23) * (wet ? 0.45F : 0.9F);
  for (int i = 0; i < 3; ++i) {
    const float petal = i == 0 || (tuft >> (20 + i) & 1) != 0 ? 240 : 130;
    const auto tint = static_cast<float>((fine >> (8 + 4 * i) & 7) + (coarse >> (14 + 3 * i) & 7)) - 7;
    pixel[i] = static_cast<uint8_t>(std::clamp((flower ? petal : colour[i]) + light + tint, 0.0F, 255.0F));
  }
}

}  // namespace

Picture paint_cell(int x, int y) {
  constexpr int kPoints = kPixels / kStep + 2;
  const auto place = [](int cell, int point) { return metres(cell, static_cast<float>(point * kStep) / kPixels); };
  std::vector<Land> land;
  for (int j = 0; j < kPoints; ++j) {
    for (int i = 0; i < kPoints; ++i) land.emplace_back(place(x, i), place(y, j));
  }
  std::vector<Colour> colours(land.size());
  for (int j = 0; j + 1 < kPoints; ++j) {
    for (int i = 0; i + 1 < kPoints; ++i) {
      const int at = j * kPoints + i;
      const float mottle = noise(place(x, i), place(y, j), 3.3F, 2, 4) - 0.5F;
      colours[at] = colour_of(land[at], mottle, land[at + kPoints + 1].height - land[at].height);
    }
  }
  Picture picture(kPixels, kPixels);
  for (int j = 0; j < kPixels; ++j) {
    const auto row = colours.begin() + std::ptrdiff_t{j / kStep} * kPoints;
    std::vector<Colour> line(row, row + kPoints);
    for (int i = 0; i < kPoints; ++i) blend(line[i], row[i + kPoints], static_cast<float>(j % kStep) / kStep);
    for (int i = 0; i < kPixels; ++i) {
      Colour colour = line[i / kStep];
      blend(colour, line[i / kStep + 1], static_cast<float>(i % kStep) / kStep);
      add_grain(colour, x * kPixels + i, y * kPixels + j, picture.at(i, j));
    }
  }
  return picture;
}

std::vector<Prop> furnish_cell(int x, int y) {
  constexpr int kPlots = 12;
  std::vector<Prop> props;
  for (int plot = 0; plot < kPlots * kPlots; ++plot) {
    const auto roll = [&](uint32_t seed) {
      return chance(x * kPlots + plot % kPlots, y * kPlots + plot / kPlots, seed);
    };
    const int row = plot / kPlots;
    const float u = (static_cast<float>(plot % kPlots) + roll(1) * 0.8F) / kPlots;
    const float v = (static_cast<float>(row) + roll(2) * 0.8F) / kPlots;
    const Land land(metres(x, u), metres(y, v));
    if (land.height < kShore + 0.03F || land.road > 0) continue;
    const bool by_road = Land(metres(x, u), metres(y, v) + 5).road > 0;
    Model model = land.height > 0.56F ? pine : roll(3) < 0.3F ? birch : oak;
    float likelihood = 0.015F + 0.8F * ease(0.55F, 0.72F, land.woods);
    if (land.height > 0.76F) model = rock, likelihood = 0.18F;
    if (by_road && land.woods < 0.45F) model = house, likelihood = plot % 2 == 0 && row % 2 == 0 ? 0.9F : 0;
    if (roll(4) > likelihood) continue;
    props.push_back({static_cast<uint8_t>(u * 256), static_cast<uint8_t>(v * 256), model,
                     static_cast<uint8_t>(100 + roll(5) * 60)});
  }
  return props;
}

}  // namespace meadow
