#pragma once

#include <FL/Fl_Button.H>
#include <FL/Fl_Group.H>
#include <FL/Fl_Input.H>
#include <FL/Fl_Scroll.H>
#include <functional>

#include "launcher/window/view/paint.hpp"

// The window's own look for the common widgets. As in FLTK, the group that is open when one is made owns it.
namespace sprout::launcher::window {

class Panel : public Fl_Group {
 public:
  Panel(Fl_Rect box, Fl_Color background);
};

class Label : public Fl_Widget {
 public:
  Label(Fl_Rect box, Style style, std::string text = {}, Fl_Align side = FL_ALIGN_LEFT);
  void set(const std::string& text);
  void draw() override;

 private:
  Style style_;
  std::string text_;
};

// Text that is as tall as it needs to be, for a Scroll.
class Paragraph : public Fl_Widget {
 public:
  Paragraph(int x, int y, int width, Style style, std::string_view text);
  void draw() override;

 private:
  Style style_;
  std::vector<std::string> lines_;
};

// Space and Enter press it. While greyed it keeps the keyboard's focus, so that the player does not lose their place.
class Button : public Fl_Button {
 public:
  enum class Kind : uint8_t { plain, primary, large, danger };

  Button(Fl_Rect box, Kind kind, std::string text, std::function<void()> pressed);
  void set(const std::string& text, bool enabled = true);
  // What its text needs.
  int natural_width() const;
  int handle(int event) override;
  void draw() override;

 protected:
  const std::string& text() const { return text_; }
  bool enabled() const { return enabled_; }
  // Clears its place, and rings `shape` if it has the focus.
  void draw_ground(Fl_Rect shape, double radius);

 private:
  Style style() const;

  Kind kind_;
  std::string text_;
  std::function<void()> pressed_;
  bool enabled_ = true;
  bool hovered_ = false;
};

// A box to tick, or one of its group's choices. value() is its state.
class Check : public Button {
 public:
  enum class Shape : uint8_t { box, choice };

  Check(Fl_Rect box, Shape shape, std::string text, bool on, std::string aside = {});
  int handle(int event) override;
  void draw() override;

 private:
  std::string aside_;  // at the right
};

class Input : public Fl_Input {
 public:
  // `hint` shows while it is empty.
  Input(Fl_Rect box, const std::string& text, std::string hint = {});
  void draw() override;

 private:
  std::string hint_;
};

// Scrolls up and down, by the keyboard too, and keeps the widget that has the focus in sight.
class Scroll : public Fl_Scroll {
 public:
  // One that holds only text takes the focus itself.
  Scroll(Fl_Rect box, bool takes_focus);
  int handle(int event) override;
  void draw() override;

 private:
  void scroll_by(int distance);

  bool takes_focus_;
  const Fl_Widget* followed_ = nullptr;
};

}  // namespace sprout::launcher::window
