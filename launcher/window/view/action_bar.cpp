#include "launcher/window/view/action_bar.hpp"

#include <FL/fl_draw.H>
#include <algorithm>
#include <cmath>
#include <utility>

namespace sprout::launcher::window {
namespace {

constexpr int kTrack = 8;
constexpr int kDot = 14;
constexpr Style kSmall{12, kDimText};

Fl_Color color_of(Tone tone) {
  if (tone == Tone::news) return fl_color_average(kAccent, kText, 0.7F);
  return tone == Tone::warning ? kWarning : kFailure;
}

}  // namespace

void ControlButton::show_control(const Control& control) {
  command_ = control.command;
  set(control.label, control.command != Command::none);
  control.label.empty() ? hide() : show();
}

void MeterView::set(const std::optional<Meter>& meter) {
  if (std::exchange(meter_, meter) != meter) redraw();
}

void MeterView::draw_mark(double share, const std::string& name) {
  const bool reached = meter_->filled >= share;
  const Fl_Rect dot(x() + static_cast<int>(std::lround(share * (w() - kDot))), y(), kDot, kDot);
  fill_rounded(dot, kDot / 2.0, reached ? kGood : fl_color_average(kDimText, kLine, 0.4F));
  reached ? draw_tick(inset(dot, 1), kWell) : fill_rounded(inset(dot, 3), kDot / 2.0 - 3, kWell);
  const int width = text_width(name, kSmall);
  const int left = std::min(dot.x() + (kDot - width) / 2, x() + w() - width);
  draw_line(name, {kSmall.size, reached ? kGood : kDimText}, {left, y() + kDot + 2, width, kSmall.line_height()});
}

void MeterView::draw() {
  fl_rectf(Fl_Rect(this), parent()->color());
  if (!meter_) return;
  const int top = y() + (kDot - kTrack) / 2;
  const int width = w() - kDot / 2;
  fill_rounded({x(), top, width, kTrack}, kTrack / 2.0, kLine);
  if (meter_->filled > 0) {
    const Fl_Color moving = meter_->filled >= 1 ? kGood : fl_color_average(kAccent, kText, 0.85F);
    const int filled = std::max(kTrack, static_cast<int>(meter_->filled * (w() - kDot)) + kDot / 2);
    fill_rounded({x(), top, filled, kTrack}, kTrack / 2.0, meter_->active || meter_->filled >= 1 ? moving : kDimText);
  }
  if (!meter_->playable) return;
  const double playable = *meter_->playable;
  if (playable < 1) draw_mark(playable, texts_("mark.playable"));
  draw_mark(1, playable < 1 ? texts_("mark.complete") : texts_("mark.both"));
}

ActionBar::ActionBar(Fl_Rect box, const Texts& texts, const Run& run)
    : Panel(box, kWell),
      main_({29, y() + 21, 206, 62}, Button::Kind::large, run),
      side_({w() - 29 - 100, y() + 32, 100, 40}, Button::Kind::plain, run),
      headline_({259, y() + 17, 190, 24}, {14, kText, true}),
      figures_({449, y() + 17, 286, 24}, kSmall, "", FL_ALIGN_RIGHT),
      meter_({259, y() + 45, 476, 38}, texts) {
  end();
}

void ActionBar::show_face(const Face& face) {
  main_.show_control(face.main);
  side_.show_control(face.side);
  headline_.set(face.headline);
  figures_.set(face.figures);
  meter_.set(face.meter);
  // Each takes the room that the others leave.
  const int right = side_.visible() != 0 ? side_.x() - 16 : w() - 32;
  const int figures = text_width(face.figures, kSmall) + 8;
  if (meter_.x() + meter_.w() == right && figures_.w() == figures) return;
  meter_.size(right - meter_.x(), meter_.h());
  figures_.resize(right - figures, figures_.y(), figures, figures_.h());
  headline_.size(figures_.x() - headline_.x(), headline_.h());
  redraw();
}

NoticeView::NoticeView(int x, int y, int width, const Run& run)
    : Panel({x, y, width, kHeight}, kPanel),
      first_({}, Button::Kind::plain, run),
      second_({}, Button::Kind::plain, run) {
  end();
  hide();
}

void NoticeView::set(const std::optional<Notice>& notice) {
  if (std::exchange(notice_, notice) == notice) return;
  if (!notice) return hide();
  first_.show_control(notice->first);
  second_.show_control(notice->second);
  int right = x() + w() - 14;
  for (ControlButton* button : {&second_, &first_}) {
    const int width = button->visible() != 0 ? button->natural_width() : 0;
    button->resize(right -= width, y() + (h() - 40) / 2, width, 40);
  }
  show();
  redraw();
}

void NoticeView::draw() {
  clear_damage(FL_DAMAGE_ALL);
  Panel::draw();
  if (!notice_) return;
  const Fl_Color color = color_of(notice_->tone);
  fl_rectf(x(), y(), 4, h(), color);
  const int left = x() + 20;
  const int width = first_.x() - left - 12;
  const Style advice{13, kText};
  const Style detail{11, kDimText};
  const int advice_height = static_cast<int>(lines_of(notice_->advice, advice, width, 2).size()) * advice.line_height();
  const size_t room = advice_height > advice.line_height() ? 1 : 2;
  const size_t detail_lines = notice_->detail.empty() ? 0 : lines_of(notice_->detail, detail, width, room).size();
  const int detail_height = static_cast<int>(detail_lines) * detail.line_height();
  const int top = y() + (h() - 22 - advice_height - detail_height) / 2;
  draw_text(notice_->title, {14, color, true}, {left, top, width, 22});
  draw_text(notice_->advice, advice, {left, top + 22, width, advice_height});
  draw_text(notice_->detail, detail, {left, top + 23 + advice_height, width, detail_height});
}

}  // namespace sprout::launcher::window
