#pragma once

#include <FL/Fl_Widget.H>

#include "launcher/window/state/model.hpp"
#include "launcher/window/view/paint.hpp"

namespace sprout::launcher::window {

// The studio's picture, or else a landscape in the icon's colour, under the game's icon and name.
class Banner : public Fl_Widget {
 public:
  explicit Banner(Fl_Rect box) : Fl_Widget(box.x(), box.y(), box.w(), box.h()) {}
  void set(const std::shared_ptr<const Look>& look);
  void draw() override;

 private:
  std::shared_ptr<const Look> look_;
  Picture art_;  // at the screen's scale
};

}  // namespace sprout::launcher::window
