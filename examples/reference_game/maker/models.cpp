#include <cmath>
#include <numbers>

#include "landscape.hpp"

namespace meadow {
namespace {

struct Spot {
  float x;
  float y;
};

// Flat shapes, lit from the left. Colours are 0xRRGGBBAA.
class Sketch {
 public:
  void polygon(uint32_t colour, const std::vector<Spot>& spots) {
    for (size_t i = 2; i < spots.size(); ++i) {
      for (const Spot spot : {spots[0], spots[i - 1], spots[i]}) {
        const auto byte = [&](int shift) { return static_cast<uint8_t>(colour >> shift); };
        corners.push_back({spot.x, spot.y, {byte(24), byte(16), byte(8), byte(0)}});
      }
    }
  }
  void box(uint32_t colour, float left, float bottom, float right, float top) {
    polygon(colour, {{left, bottom}, {right, bottom}, {right, top}, {left, top}});
  }
  void oval(uint32_t colour, Spot centre, float width, float height) {
    constexpr int kSides = 9;
    std::vector<Spot> spots;
    for (int i = 0; i < kSides; ++i) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(i) / kSides;
      spots.push_back({centre.x + width * std::cos(angle), centre.y + height * std::sin(angle)});
    }
    polygon(colour, spots);
  }
  void shadow(float width) { oval(0x10201848, {width * 0.45F, -0.2F}, width, width * 0.42F); }

  void leafy_tree(uint32_t trunk, uint32_t dark, uint32_t middle, uint32_t light, float width) {
    shadow(width * 1.1F);
    box(trunk, -0.3F, 0, 0.3F, 3);
    oval(dark, {0, 4.6F}, width, 2.7F);
    oval(middle, {-0.35F, 5}, width * 0.8F, 2.2F);
    oval(light, {-0.8F, 5.7F}, width * 0.42F, 1.1F);
  }
  void figure(float foot) {
    box(0x33303cff, -0.45F, foot, 0.45F, foot + 1.2F);
    polygon(0xd8452fff, {{-0.9F, foot + 1}, {0.8F, foot + 1}, {0.45F, foot + 2.8F}, {-0.45F, foot + 2.8F}});
    oval(0xf2cfa4ff, {0, foot + 3.2F}, 0.5F, 0.5F);
    polygon(0xf6e6b0ff, {{-0.95F, foot + 3.4F}, {0.95F, foot + 3.4F}, {0, foot + 4.2F}});
  }

  std::vector<Corner> corners;
};

void sketch_pine(Sketch& sketch) {
  sketch.shadow(2.6F);
  sketch.box(0x5a4030ff, -0.3F, 0, 0.3F, 2);
  for (const float tier : {0.0F, 1.0F, 2.0F}) {
    const float foot = 1.3F + tier * 2;
    const float width = 2.5F - tier * 0.55F;
    sketch.polygon(0x3f8458ff, {{-width, foot}, {0.2F, foot - 0.4F}, {0, foot + 3.8F}});
    sketch.polygon(0x245a44ff, {{width, foot}, {0.2F, foot - 0.4F}, {0, foot + 3.8F}});
  }
}

void sketch_house(Sketch& sketch) {
  sketch.shadow(4.6F);
  sketch.box(0xf0e4c8ff, -3.4F, 0, 1.4F, 3);
  sketch.polygon(0xb8aa92ff, {{1.4F, 0}, {3.6F, 0.7F}, {3.6F, 3.6F}, {2.5F, 5.6F}, {1.4F, 3}});
  sketch.polygon(0xb8533aff, {{-3.9F, 2.7F}, {1.4F, 2.7F}, {2.6F, 5.8F}, {-2.6F, 5.8F}});
  sketch.box(0x6a4630ff, -0.4F, 0, 0.7F, 2);
  sketch.box(0x5a88a8ff, -2.6F, 1, -1.4F, 2);
}

}  // namespace

std::vector<Corner> sculpt(Model model) {
  Sketch sketch;
  switch (model) {
    case pine:
      sketch_pine(sketch);
      break;
    case oak:
      sketch.leafy_tree(0x634631ff, 0x2f6636ff, 0x4a8a40ff, 0x76ad52ff, 3);
      break;
    case birch:
      sketch.leafy_tree(0xe6e2d4ff, 0xa8802aff, 0xd2a63cff, 0xeccb62ff, 2.1F);
      break;
    case rock:
      sketch.shadow(1.9F);
      sketch.polygon(0xb4b0a6ff, {{-1.8F, 0}, {0.3F, -0.4F}, {0.4F, 2}, {-1, 1.6F}});
      sketch.polygon(0x77756fff, {{0.3F, -0.4F}, {1.9F, 0.1F}, {1.4F, 1.4F}, {0.4F, 2}});
      break;
    case house:
      sketch_house(sketch);
      break;
    case walker:
      sketch.shadow(1.2F);
      sketch.figure(0);
      break;
    case rider:
      sketch.shadow(2.4F);
      for (const float leg : {-1.6F, -1.0F, 0.8F, 1.4F}) sketch.box(0xcfc8bcff, leg, 0, leg + 0.35F, 1.8F);
      sketch.oval(0xf6f2eaff, {0, 2.1F}, 2, 0.85F);
      sketch.polygon(0xf6f2eaff, {{1.1F, 2.4F}, {1.9F, 2.1F}, {2.4F, 3.2F}, {3.1F, 3.1F}, {2.2F, 4.2F}});
      sketch.figure(1.7F);
  }
  return sketch.corners;
}

}  // namespace meadow
