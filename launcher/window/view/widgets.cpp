#include "launcher/window/view/widgets.hpp"

#include <FL/Fl.H>
#include <FL/fl_draw.H>
#include <algorithm>
#include <utility>

namespace sprout::launcher::window {
namespace {

constexpr int kRing = 3;  // the room that a widget keeps around its shape
constexpr double kRadius = 5;
constexpr Fl_Color kDanger = 0xc23a3200;

bool is_enter() { return Fl::event_key() == FL_Enter || Fl::event_key() == FL_KP_Enter; }

void clear_place(const Fl_Widget& widget) { fl_rectf(Fl_Rect(widget), widget.parent()->color()); }

}  // namespace

Panel::Panel(Fl_Rect box, Fl_Color background) : Fl_Group(box.x(), box.y(), box.w(), box.h()) {
  this->box(FL_FLAT_BOX);
  color(background);
  resizable(nullptr);
}

Label::Label(Fl_Rect box, Style style, std::string text, Fl_Align side)
    : Fl_Widget(box.x(), box.y(), box.w(), box.h()), style_(style), text_(std::move(text)) {
  align(side);
}

void Label::set(const std::string& text) {
  if (std::exchange(text_, text) != text) redraw();
}

void Label::draw() {
  clear_place(*this);
  draw_text(text_, style_, this, align());
}

Paragraph::Paragraph(int x, int y, int width, Style style, std::string_view text)
    : Fl_Widget(x, y, width, 0), style_(with_font_for(text, style)), lines_(lines_of(text, style_, width)) {
  h(static_cast<int>(lines_.size()) * style.line_height());
}

void Paragraph::draw() {
  const int height = style_.line_height();
  int top = y();
  for (const std::string& line : lines_) {
    if (top + height > parent()->y() && top < parent()->y() + parent()->h())
      draw_line(line, style_, {x(), top, w(), height});
    top += height;
  }
}

Button::Button(Fl_Rect box, Kind kind, std::string text, std::function<void()> pressed)
    : Fl_Button(box.x(), box.y(), box.w(), box.h()), kind_(kind), text_(std::move(text)), pressed_(std::move(pressed)) {
  callback([](Fl_Widget* widget, void*) {
    const auto& button = *static_cast<Button*>(widget);
    if (button.enabled_ && button.pressed_) button.pressed_();
  });
}

void Button::set(const std::string& text, bool enabled) {
  if (text == text_ && enabled == enabled_) return;
  std::tie(text_, enabled_) = std::tie(text, enabled);
  redraw();
}

Style Button::style() const {
  return {kind_ == Kind::large ? 19 : 14, enabled_ ? kText : kDimText, kind_ != Kind::plain};
}

int Button::natural_width() const { return std::max(96, text_width(text_, style()) + 36); }

int Button::handle(int event) {
  if (event == FL_FOCUS) parent()->redraw();  // a Scroll then brings it into sight
  if (event == FL_ENTER || event == FL_LEAVE || event == FL_HIDE) {
    hovered_ = event == FL_ENTER;
    redraw();
  }
  if (event != FL_KEYBOARD || !is_enter() || type() != FL_NORMAL_BUTTON) return Fl_Button::handle(event);
  do_callback();
  return 1;
}

void Button::draw_ground(Fl_Rect shape, double radius) {
  clear_place(*this);
  if (Fl::focus() != this) return;
  fill_rounded(inset(shape, -kRing), radius + kRing, fl_color_average(kText, kAccent, 0.6F));
  fill_rounded(inset(shape, -1), radius + 1, parent()->color());
}

void Button::draw() {
  const Fl_Rect shape = inset(this, kRing);
  Fl_Color fill = kind_ == Kind::danger ? kDanger : kAccent;
  if (kind_ == Kind::plain) fill = kLine;
  if (hovered_) fill = fl_color_average(value() != 0 ? kWell : kText, fill, 0.12F);
  draw_ground(shape, kRadius);
  fill_rounded(shape, kRadius, enabled_ ? fill : fl_color_average(kLine, parent()->color(), 0.5F));
  draw_text(text_, style(), {shape.x() + 4, shape.y(), shape.w() - 8, shape.h()}, FL_ALIGN_CENTER);
}

Check::Check(Fl_Rect box, Shape shape, std::string text, bool on, std::string aside)
    : Button(box, Kind::plain, std::move(text), {}), aside_(std::move(aside)) {
  type(shape == Shape::box ? FL_TOGGLE_BUTTON : FL_RADIO_BUTTON);
  value(on ? 1 : 0);
}

int Check::handle(int event) { return enabled() || event == FL_UNFOCUS ? Button::handle(event) : 0; }

void Check::draw() {
  const Fl_Rect mark(x() + kRing, y() + (h() - 18) / 2, 18, 18);
  const bool round = type() == FL_RADIO_BUTTON;
  const double radius = round ? 9 : 4;
  draw_ground(mark, radius);
  const Fl_Color edge = enabled() ? fl_color_average(kDimText, kLine, 0.5F) : kLine;
  fill_rounded(mark, radius, value() != 0 ? kAccent : edge);
  if (value() == 0) {
    fill_rounded(inset(mark, 1), radius - 1, kWell);
  } else {
    round ? fill_rounded(inset(mark, 5), 4, kText) : draw_tick(mark, kText);
  }
  const int aside = std::min(text_width(aside_, kDim) + 4, w() * 2 / 3);
  draw_text(text(), {14, enabled() ? kText : kDimText}, {x() + 32, y(), w() - 40 - aside, h()});
  draw_text(aside_, kDim, {x() + w() - aside, y(), aside, h()}, FL_ALIGN_RIGHT);
}

Input::Input(Fl_Rect box, const std::string& text, std::string hint)
    : Fl_Input(box.x(), box.y(), box.w(), box.h()), hint_(std::move(hint)) {
  const auto draw_well = [](int x, int y, int w, int h, Fl_Color color) { fl_rectf(x, y, w, h, color); };
  Fl::set_boxtype(FL_FREE_BOXTYPE, draw_well, 8, 4, 16, 8);
  this->box(FL_FREE_BOXTYPE);
  color(kWell, kAccent);
  textcolor(kText);
  cursor_color(kText);
  textsize(kBody.size);
  maximum_size(1000);
  value(text.c_str());
}

void Input::draw() {
  textfont(font_for(value()));
  clear_damage(FL_DAMAGE_ALL);
  Fl_Input::draw();
  if (size() == 0) draw_text(hint_, {14, fl_color_average(kDimText, kWell, 0.75F)}, {x() + 11, y(), w() - 16, h()});
  fl_rect(x(), y(), w(), h(), Fl::focus() == this ? fl_color_average(kText, kAccent, 0.4F) : kLine);
}

Scroll::Scroll(Fl_Rect box, bool takes_focus)
    : Fl_Scroll(box.x(), box.y(), box.w(), box.h()), takes_focus_(takes_focus) {
  type(VERTICAL);
  this->box(FL_FLAT_BOX);
  color(parent()->color());
  scrollbar.box(FL_FLAT_BOX);
  scrollbar.slider(FL_FLAT_BOX);
  scrollbar.color(color(), kLine);
  scrollbar.labelcolor(kDimText);
  scrollbar.linesize(2 * kBody.line_height());
  scrollbar.clear_visible_focus();
}

void Scroll::scroll_by(int distance) {
  if (scrollbar.visible() != 0) scroll_to(0, static_cast<int>(scrollbar.clamp(yposition() + distance)));
}

int Scroll::handle(int event) {
  if (takes_focus_ && (event == FL_FOCUS || event == FL_UNFOCUS)) {
    scrollbar.selection_color(event == FL_FOCUS ? kAccent : kLine);
    redraw();
    return scrollbar.visible() != 0 ? 1 : 0;
  }
  // A scrollbar would take the arrow keys from anywhere in the window.
  if (event == FL_SHORTCUT) return 0;
  if (event != FL_KEYBOARD || !takes_focus_) return Fl_Scroll::handle(event);
  const int line = kBody.line_height();
  const int all = static_cast<int>(scrollbar.maximum());
  for (const auto& [key, distance] : {std::pair(FL_Up, -line),
                                      {FL_Down, line},
                                      {FL_Page_Up, line - h()},
                                      {FL_Page_Down, h() - line},
                                      {FL_Home, -all},
                                      {FL_End, all}}) {
    if (Fl::event_key() != key) continue;
    scroll_by(distance);
    return 1;
  }
  return 0;
}

void Scroll::draw() {
  const Fl_Widget* focus = Fl::focus();
  if (std::exchange(followed_, focus) != focus && focus != nullptr && focus->parent() == this) {
    scroll_by(std::min(0, focus->y() - y()) + std::max(0, focus->y() + focus->h() - y() - h()));
  }
  // All of it, as moving what is drawn would smear at a fractional scale.
  clear_damage(FL_DAMAGE_ALL);
  Fl_Scroll::draw();
}

}  // namespace sprout::launcher::window
