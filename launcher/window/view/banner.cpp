#include "launcher/window/view/banner.hpp"

#include <FL/Fl.H>
#include <FL/fl_draw.H>
#include <algorithm>
#include <cmath>
#include <utility>

namespace sprout::launcher::window {
namespace {

using Pixel = Picture::Pixel;

constexpr Pixel kGround = {kBackground >> 24, (kBackground >> 16) & 0xff, (kBackground >> 8) & 0xff, 255};
constexpr Pixel kDefaultTint = {40, 150, 190, 255};
constexpr Pixel kWhite = {255, 255, 255, 255};
constexpr int kIconSize = 64;

// `share` is out of 256.
Pixel mix(Pixel from, Pixel to, int share) {
  for (size_t i = 0; i < 3; ++i) from[i] = static_cast<uint8_t>((from[i] * (256 - share) + to[i] * share) >> 8);
  return from;
}

int share_of(double part) { return static_cast<int>(std::clamp(part, 0.0, 1.0) * 256); }

// The icon's average, in which vivid pixels count most.
Pixel tint_of(const Picture& icon) {
  std::array<double, 3> sum{};
  for (const Pixel& pixel : icon.pixels) {
    const auto [least, most] = std::minmax({pixel[0], pixel[1], pixel[2]});
    for (size_t i = 0; i < 3; ++i) sum[i] += pixel[i] * pixel[3] * (most - least);
  }
  const double top = std::ranges::max(sum);
  if (top == 0) return kDefaultTint;
  const auto level = [&](size_t i) { return static_cast<uint8_t>(sum[i] / top * 190); };
  return {level(0), level(1), level(2), 255};
}

Picture landscape(int width, int height, Pixel tint) {
  constexpr int kRidges = 4;
  Picture art(width, height);
  for (int x = 0; x < width; ++x) {
    const double across = static_cast<double>(x) / width;
    const Pixel horizon = mix(tint, kWhite, share_of(0.55 * std::exp(-std::pow((across - 0.76) * 3.2, 2))));
    const Pixel zenith = mix(kGround, tint, share_of(0.18 + 0.25 * across));
    for (int y = 0; y < height; ++y) art.at(x, y) = mix(zenith, horizon, std::min(256, y * 400 / height));
    for (int ridge = 0; ridge < kRidges; ++ridge) {
      const double wave =
          std::sin(across * (8 - ridge) + ridge * 2.1) + 0.35 * std::sin(across * (21 - 3 * ridge) + ridge);
      const double top = height * (0.47 + 0.125 * ridge + 0.075 * wave);
      const Pixel hill = mix(tint, kGround, share_of(0.3 + 0.18 * ridge));
      for (auto y = static_cast<int>(top); y < height; ++y)
        art.at(x, y) = mix(art.at(x, y), hill, share_of(y + 1 - top));
    }
  }
  return art;
}

// Into the window's background, so that the name can be read on any picture.
void fade(Picture& art) {
  for (int y = 0; y < art.height; ++y) {
    const double down = std::clamp((static_cast<double>(y + 1) / art.height - 0.3) / 0.7, 0.0, 1.0);
    const int kept = 256 - share_of(down * down * (3 - 2 * down));
    for (int x = 0; x < art.width; ++x) art.at(x, y) = mix(kGround, art.at(x, y), kept * art.at(x, y)[3] / 255);
  }
}

}  // namespace

void Banner::set(const std::shared_ptr<const Look>& look) {
  if (std::exchange(look_, look) == look) return;
  art_ = {};
  redraw();
}

void Banner::draw() {
  if (const int width = pixels(w()); art_.width != width) {
    const int height = pixels(h());
    art_ = look_->banner.empty() ? landscape(width, height, tint_of(look_->icon)) : cover(look_->banner, width, height);
    fade(art_);
  }
  fl_rectf(Fl_Rect(this), kBackground);
  draw_picture(art_, this);
  int left = x() + 32;
  const int top = y() + h() - kIconSize - 14;
  if (!look_->icon.empty()) {
    draw_picture(cover(look_->icon, pixels(kIconSize), pixels(kIconSize)), {left, top, kIconSize, kIconSize});
    left += kIconSize + 16;
  }
  const int width = w() - left - 32;
  draw_text(look_->game, {30, kText, true}, {left, top - (look_->studio.empty() ? 0 : 11), width, kIconSize});
  draw_text(look_->studio, {14, fl_color_average(kText, kDimText, 0.5F)}, {left, top + 42, width, 22});
}

}  // namespace sprout::launcher::window
