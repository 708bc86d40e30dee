#pragma once

#include "launcher/window/state/model.hpp"
#include "launcher/window/state/texts.hpp"
#include "launcher/window/view/widgets.hpp"

// What lies between the banner and the main button: before the install, and after it.
namespace sprout::launcher::window {

class InstallForm : public Panel {
 public:
  InstallForm(Fl_Rect box, const setup::Offer& offer, const Texts& texts);
  setup::Choice choice() const;
  // While the install is under way.
  void lock(bool locked);

 private:
  void browse();

  const Texts& texts_;
  std::string usual_;
  bool plain_;
  Input folder_;
  Button browse_;
  Check fill_;
  Check menu_;
};

// The release notes, and beside them what is installed.
class Overview : public Panel {
 public:
  Overview(Fl_Rect box, const Texts& texts, std::function<void()> open_settings);
  // `height` is what a notice leaves it.
  void show_model(const Model& model, int height);

 private:
  void show_notes(const std::vector<ReleaseNotes>& notes);

  const Texts& texts_;
  Button settings_;
  Label facts_;
  Scroll notes_;
  std::optional<std::vector<Hash>> shown_;
};

}  // namespace sprout::launcher::window
