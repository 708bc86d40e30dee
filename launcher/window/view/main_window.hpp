#pragma once

#include <FL/Fl_Double_Window.H>

#include "launcher/window/view/action_bar.hpp"
#include "launcher/window/view/banner.hpp"
#include "launcher/window/view/home.hpp"
#include "launcher/window/view/page.hpp"

namespace sprout::launcher::window {

// Draws the controller's model, and hands it what the player does.
class MainWindow : public Fl_Double_Window {
 public:
  MainWindow(Controller& controller, const Texts& texts);

  // After each round of events.
  void refresh();
  // Opens with that question as soon as the install has been read.
  void ask_to_uninstall() { wants_uninstall_ = true; }
  int handle(int event) override;

 private:
  void run(Command command);
  void open_settings();
  void open(std::unique_ptr<Page> page);
  void refresh_page(const Model& model);
  void refresh_home(const Model& model, const Face& face);
  void refresh_frame(const Model& model, const Face& face);

  Controller& controller_;
  const Texts& texts_;
  Banner banner_;
  Panel home_;
  ActionBar bar_;
  NoticeView notice_;
  Overview overview_;
  std::unique_ptr<InstallForm> form_;
  std::unique_ptr<Page> page_;
  std::unique_ptr<Page> next_page_;  // a page must not be replaced from inside one of its own buttons
  std::shared_ptr<const Question> question_;
  std::shared_ptr<const Look> look_;
  bool wants_uninstall_ = false;
};

}  // namespace sprout::launcher::window
