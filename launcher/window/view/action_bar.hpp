#pragma once

#include "launcher/window/state/face.hpp"
#include "launcher/window/view/widgets.hpp"

namespace sprout::launcher::window {

using Run = std::function<void(Command)>;

// A button that shows a Control.
class ControlButton : public Button {
 public:
  ControlButton(Fl_Rect box, Kind kind, const Run& run) : Button(box, kind, "", [this, run] { run(command_); }) {}
  void show_control(const Control& control);

 private:
  Command command_ = Command::none;
};

// The progress bar, with its marks for "playable" and "complete".
class MeterView : public Fl_Widget {
 public:
  MeterView(Fl_Rect box, const Texts& texts) : Fl_Widget(box.x(), box.y(), box.w(), box.h()), texts_(texts) {}
  void set(const std::optional<Meter>& meter);
  void draw() override;

 private:
  void draw_mark(double share, const std::string& name);

  const Texts& texts_;
  std::optional<Meter> meter_;
};

// The foot of the window: the main button, and how far the work is.
class ActionBar : public Panel {
 public:
  ActionBar(Fl_Rect box, const Texts& texts, const Run& run);
  void show_face(const Face& face);
  Fl_Widget& main_button() { return main_; }

 private:
  ControlButton main_;
  ControlButton side_;
  Label headline_;
  Label figures_;
  MeterView meter_;
};

// A notice, with its buttons.
class NoticeView : public Panel {
 public:
  static constexpr int kHeight = 92;

  NoticeView(int x, int y, int width, const Run& run);
  void set(const std::optional<Notice>& notice);
  void draw() override;

 private:
  std::optional<Notice> notice_;
  ControlButton first_;
  ControlButton second_;
};

}  // namespace sprout::launcher::window
