#include "launcher/window/view/paint.hpp"

#include <FL/Fl.H>
#include <FL/Fl_RGB_Image.H>
#include <FL/fl_draw.H>
#include <algorithm>
#include <cmath>
#include <map>

#include "launcher/window/state/wrap.hpp"
#include "launcher/window/view/system.hpp"

namespace sprout::launcher::window {
namespace {

std::string& painted_language() {
  static std::string language;
  return language;
}

void use_font(std::string_view text, Style style) { fl_font(with_font_for(text, style).font, style.size); }

double width_in_font(std::string_view text) { return fl_width(text.data(), static_cast<int>(text.size())); }

// `distance` is from the shape's edge, in units and negative inside, of a point given from the box's middle.
template <class Distance>
void fill_shape(Fl_Rect box, Fl_Color color, const Distance& distance) {
  if (box.w() <= 0 || box.h() <= 0) return;
  Picture shape(pixels(box.w()), pixels(box.h()));
  const double scale = static_cast<double>(shape.height) / box.h();
  Picture::Pixel ink{};
  Fl::get_color(color, ink[0], ink[1], ink[2]);
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      const double away = distance(((x + 0.5) / shape.width - 0.5) * box.w(), (y + 0.5) / scale - box.h() / 2.0);
      ink[3] = static_cast<uint8_t>(std::clamp(0.5 - away * scale, 0.0, 1.0) * 255);
      shape.at(x, y) = ink;
    }
  }
  draw_picture(shape, box);
}

// Of a point from the stroke that starts at the origin and has that run.
double from_stroke(double x, double y, double run_x, double run_y) {
  const double along = std::clamp((x * run_x + y * run_y) / (run_x * run_x + run_y * run_y), 0.0, 1.0);
  return std::hypot(x - along * run_x, y - along * run_y);
}

}  // namespace

void start_painting(const std::string& language) {
  painted_language() = language;
  font_for("");  // the language's own, which then serves all the text that it can
  // What FLTK greys widgets towards, and paints its own dialogs with.
  Fl::background(kBackground >> 24, (kBackground >> 16) & 0xff, (kBackground >> 8) & 0xff);
  Fl::set_color(FL_BACKGROUND2_COLOR, kWell);
  Fl::set_color(FL_FOREGROUND_COLOR, kText);
  Fl::set_color(FL_SELECTION_COLOR, kAccent);
  Fl::scrollbar_size(10);
}

Fl_Font font_for(std::string_view text, bool bold) {
  static std::map<std::string, Fl_Font> known;  // FLTK keeps pointers to the names
  const auto next = static_cast<Fl_Font>(FL_FREE_FONT + known.size());
  const auto [font, added] = known.emplace((bold ? "B" : " ") + font_family(painted_language(), text), next);
  if (added) Fl::set_font(next, font->first.c_str());
  return font->second;
}

Style with_font_for(std::string_view text, Style style) {
  if (style.font == 0) style.font = font_for(text, style.bold);
  return style;
}

std::vector<std::string> lines_of(std::string_view text, Style style, int width, size_t most) {
  use_font(text, style);
  return wrap(text, width, width_in_font, most);
}

int text_width(const std::string& line, Style style) {
  use_font(line, style);
  return static_cast<int>(std::ceil(width_in_font(line)));
}

void draw_line(const std::string& line, Style style, Fl_Rect box, Fl_Align align) {
  const int spare = box.w() - text_width(line, style);
  const int indent = align == FL_ALIGN_CENTER ? spare / 2 : spare;
  fl_color(style.color);
  fl_draw(line.data(), static_cast<int>(line.size()), box.x() + (align == FL_ALIGN_LEFT ? 0 : indent),
          box.y() + box.h() / 2 + style.size * 3 / 8);
}

void draw_text(std::string_view text, Style style, Fl_Rect box, Fl_Align align) {
  style = with_font_for(text, style);
  const int height = style.line_height();
  const std::vector<std::string> lines = lines_of(text, style, box.w(), std::max(1, box.h() / height));
  int y = box.y() + (box.h() - static_cast<int>(lines.size()) * height) / 2;
  for (const std::string& line : lines) {
    draw_line(line, style, {box.x(), y, box.w(), height}, align);
    y += height;
  }
}

int pixels(int units) { return std::max(1, static_cast<int>(static_cast<float>(units) * fl_graphics_driver->scale())); }

void draw_picture(const Picture& picture, Fl_Rect box) {
  Fl_RGB_Image image(picture.pixels.front().data(), picture.width, picture.height, 4);
  image.scale(box.w(), box.h(), 0, 1);
  image.draw(box.x(), box.y());
}

void fill_rounded(Fl_Rect box, double radius, Fl_Color color) {
  fill_shape(box, color, [&](double x, double y) {
    x = std::max(std::abs(x) - box.w() / 2.0 + radius, 0.0);
    y = std::max(std::abs(y) - box.h() / 2.0 + radius, 0.0);
    return std::sqrt(x * x + y * y) - radius;
  });
}

void draw_tick(Fl_Rect box, Fl_Color color) {
  const double unit = box.w() / 18.0;
  fill_shape(box, color, [&](double x, double y) {
    x = x / unit + 1.5;
    y = y / unit - 3.5;
    return (std::min(from_stroke(x, y, -3, -3), from_stroke(x, y, 6, -7)) - 1) * unit;
  });
}

Fl_Rect inset(Fl_Rect box, int by) { return {box.x() + by, box.y() + by, box.w() - 2 * by, box.h() - 2 * by}; }

}  // namespace sprout::launcher::window
