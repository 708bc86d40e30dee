#pragma once

#include "launcher/window/state/controller.hpp"
#include "launcher/window/state/texts.hpp"
#include "launcher/window/view/widgets.hpp"

namespace sprout::launcher::window {

// Covers the home page until it is accepted, by its button or Enter, or declined, by Cancel or Escape.
class Page : public Panel {
 public:
  const std::string& title() const { return title_; }
  // Once it is, the window removes it.
  bool is_closed() const { return closed_; }
  int handle(int event) override;

 protected:
  Page(Fl_Rect box, std::string title);
  // Ends the page with its two buttons. Returns the room to their left.
  Fl_Rect add_buttons(const Texts& texts, const std::string& accept_label, Button::Kind kind = Button::Kind::primary);
  virtual void accept() = 0;
  virtual void decline() { close(); }
  void close() { closed_ = true; }

 private:
  std::string title_;
  bool closed_ = false;
};

// Asks before a command that is hard to undo.
std::unique_ptr<Page> confirm_page(Fl_Rect box, Command command, Controller& controller, const Texts& texts);
// A login form, or the choice of a server.
std::unique_ptr<Page> question_page(Fl_Rect box, const Question& question, Controller& controller, const Texts& texts);
// `confirm` is to show a confirm_page in its place.
std::unique_ptr<Page> settings_page(Fl_Rect box, Controller& controller, const Texts& texts,
                                    std::function<void(Command)> confirm);

}  // namespace sprout::launcher::window
