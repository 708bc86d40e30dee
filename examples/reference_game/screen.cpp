#include "screen.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "jpeg.hpp"

namespace meadow {
namespace {

constexpr double kScale = 5.8;  // pixels a metre
constexpr double kTilt = 0.64;
constexpr SDL_Color kMist = {22, 30, 42, 255};

template <class T>
T* checked(T* object) {
  if (object == nullptr) throw std::runtime_error(std::string("SDL: ") + SDL_GetError());
  return object;
}

struct Standing {
  sprout_point place;
  Model model;
  double size;
  double facing = 1;
};

}  // namespace

Screen::Screen(bool headless) {
  SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
  if (headless) {
    surface_.reset(checked(SDL_CreateRGBSurfaceWithFormat(0, kWidth, kHeight, 32, SDL_PIXELFORMAT_RGB888)));
    renderer_.reset(checked(SDL_CreateSoftwareRenderer(surface_.get())));
  } else {
    window_.reset(checked(SDL_CreateWindow("Meadow", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, kWidth, kHeight,
                                           SDL_WINDOW_RESIZABLE)));
    renderer_.reset(checked(SDL_CreateRenderer(window_.get(), -1, 0)));
    SDL_RenderSetLogicalSize(renderer(), kWidth, kHeight);
  }
  SDL_SetRenderDrawBlendMode(renderer(), SDL_BLENDMODE_BLEND);
  make_mist();
}

// Hides all that lies beyond the view's circle.
void Screen::make_mist() {
  std::vector<SDL_Color> pixels;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const double distance = std::hypot(x - kWidth / 2.0, (y - kHeight / 2.0) / kTilt) / kScale / kViewRadius;
      const double share = std::clamp((distance - 0.86) / 0.14, 0.0, 1.0);
      pixels.push_back({kMist.r, kMist.g, kMist.b, static_cast<Uint8>(255 * share * share * (3 - 2 * share))});
    }
  }
  mist_.reset(
      checked(SDL_CreateTexture(renderer(), SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, kWidth, kHeight)));
  SDL_UpdateTexture(mist_.get(), nullptr, pixels.data(), 4 * kWidth);
  SDL_SetTextureBlendMode(mist_.get(), SDL_BLENDMODE_BLEND);
}

SDL_Texture* Screen::texture(Decoded& decoded, const Encoded& encoded) const {
  if (std::exchange(decoded.version, encoded.version) != encoded.version) {
    const Picture picture = decode_jpeg(encoded.bytes);
    decoded.texture.reset(checked(
        SDL_CreateTexture(renderer(), SDL_PIXELFORMAT_RGB24, SDL_TEXTUREACCESS_STATIC, picture.width, picture.height)));
    SDL_UpdateTexture(decoded.texture.get(), nullptr, picture.rgb.data(), 3 * picture.width);
  }
  return decoded.texture.get();
}

// To whole pixels, so that patches meet without a seam.
SDL_FPoint Screen::project(double x, double y) const {
  const auto pixels = [](double place, double eye, double scale, int size) {
    return static_cast<float>(std::round(place * scale) - std::round(eye * scale) + size / 2.0);
  };
  return {pixels(x, eye_.x, kScale, kWidth), pixels(y, eye_.y, kScale * kTilt, kHeight)};
}

void Screen::draw_ground(const Streaming& streaming) {
  for (const Patch& patch : streaming.patches()) {
    const SDL_FPoint from = project(patch.x * kPageSize, patch.y * kPageSize);
    const SDL_FPoint to = project((patch.x + 1) * kPageSize, (patch.y + 1) * kPageSize);
    const SDL_FRect place = {from.x, from.y, to.x - from.x, to.y - from.y};
    if (const int slot = patch.drawn.slot; slot != SPROUT_NO_SLOT) {
      const int parts = 1 << patch.drawn.level;
      const int side = kPagePixels / parts;
      const SDL_Rect part = {patch.x % parts * side, patch.y % parts * side, side, side};
      SDL_RenderCopyF(renderer(), texture(slots_[slot], streaming.slot(slot)), &part, &place);
    } else {
      const int side = kOverviewPixels / kPagesASide;
      const SDL_Rect part = {patch.x * side, patch.y * side, side, side};
      SDL_RenderCopyF(renderer(), texture(overview_, streaming.overview()), &part, &place);
    }
  }
}

void Screen::draw_props(const Streaming& streaming, const Player& player, bool riding) const {
  std::vector<Standing> all = {{player.position, riding ? rider : walker, 1.15, player.velocity.x < 0 ? -1.0 : 1.0}};
  for (const auto& [cell, props] : streaming.props()) {
    for (const Prop& prop : props) {
      const sprout_point place = {(cell.first + prop.x / 256.0) * kCellSize,
                                  (cell.second + prop.y / 256.0) * kCellSize};
      if (std::hypot(place.x - eye_.x, place.y - eye_.y) < kViewRadius + 10)
        all.push_back({place, prop.model, prop.size / 128.0});
    }
  }
  std::ranges::stable_sort(all, {}, [](const Standing& each) { return each.place.y; });
  std::vector<SDL_Vertex> vertices;
  for (const Standing& each : all) {
    const SDL_FPoint foot = project(each.place.x, each.place.y);
    const auto scale = static_cast<float>(kScale * each.size);
    for (const Corner& corner : streaming.model(each.model)) {
      vertices.push_back({{foot.x + corner.x * scale * static_cast<float>(each.facing), foot.y - corner.y * scale},
                          {corner.colour[0], corner.colour[1], corner.colour[2], corner.colour[3]}});
    }
  }
  SDL_RenderGeometry(renderer(), nullptr, vertices.data(), static_cast<int>(vertices.size()), nullptr, 0);
}

void Screen::draw(const Streaming& streaming, const Player& player, bool riding) {
  eye_ = player.position;
  SDL_SetRenderDrawColor(renderer(), kMist.r, kMist.g, kMist.b, kMist.a);
  SDL_RenderClear(renderer());
  draw_ground(streaming);
  draw_props(streaming, player, riding);
  SDL_RenderCopy(renderer(), mist_.get(), nullptr, nullptr);
}

void Screen::save(const std::string& path) const {
  Picture picture(kWidth, kHeight);
  const SDL_Rect all = {0, 0, kWidth, kHeight};
  SDL_RenderReadPixels(renderer(), &all, SDL_PIXELFORMAT_RGB24, picture.rgb.data(), 3 * kWidth);
  std::ofstream out(path, std::ios::binary);
  if (!(out << encode_jpeg(picture, {0, 0, kWidth, kHeight}, 88)).flush())
    throw std::runtime_error("cannot write " + path);
}

}  // namespace meadow
