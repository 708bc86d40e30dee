#pragma once

#include <FL/Enumerations.H>
#include <FL/Fl_Rect.H>
#include <string>
#include <vector>

#include "launcher/window/state/picture.hpp"

// The window's colours, and how it draws text and shapes. Sizes are in FLTK's units, which it scales for the screen.
namespace sprout::launcher::window {

inline constexpr Fl_Color kBackground = 0x161a2300;
inline constexpr Fl_Color kPanel = 0x1f253100;
inline constexpr Fl_Color kWell = 0x0e111800;
inline constexpr Fl_Color kLine = 0x343d4f00;
inline constexpr Fl_Color kText = 0xf0f3f800;
inline constexpr Fl_Color kDimText = 0xa3aec000;
inline constexpr Fl_Color kAccent = 0x1473dc00;
inline constexpr Fl_Color kGood = 0x3ecf8e00;
inline constexpr Fl_Color kWarning = 0xf2b44100;
inline constexpr Fl_Color kFailure = 0xff7a7000;

struct Style {
  int size = 14;
  Fl_Color color = kText;
  bool bold = false;
  Fl_Font font = 0;  // 0 for one that suits the text

  int line_height() const { return size * 3 / 2; }
};

inline constexpr Style kBody{};
inline constexpr Style kDim{13, kDimText};
inline constexpr Style kHeading{15, kText, true};
inline constexpr Style kTitle{21, kText, true};

// Once, before any widget is made.
void start_painting(const std::string& language);
Fl_Font font_for(std::string_view text, bool bold = false);

// So that all its lines are drawn in the font that they were measured in.
Style with_font_for(std::string_view text, Style style);

// Text is always drawn as it is, with none of the meaning that FLTK's labels give to @ and &.
std::vector<std::string> lines_of(std::string_view text, Style style, int width, size_t most = SIZE_MAX);
int text_width(const std::string& line, Style style);
// In the middle of the box's height.
void draw_line(const std::string& line, Style style, Fl_Rect box, Fl_Align align = FL_ALIGN_LEFT);
// As many lines as fit, likewise.
void draw_text(std::string_view text, Style style, Fl_Rect box, Fl_Align align = FL_ALIGN_LEFT);

// The screen's pixels in so many units.
int pixels(int units);
void draw_picture(const Picture& picture, Fl_Rect box);
// Shapes have smooth edges, which X11 and GDI do not give.
void fill_rounded(Fl_Rect box, double radius, Fl_Color color);
void draw_tick(Fl_Rect box, Fl_Color color);
Fl_Rect inset(Fl_Rect box, int by);

}  // namespace sprout::launcher::window
