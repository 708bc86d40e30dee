#pragma once

#include "launcher/window/state/controller.hpp"
#include "launcher/window/state/texts.hpp"

// What the window says and offers for a model. Pure, so tests need no screen.
namespace sprout::launcher::window {

// A button. It is hidden without a label, and greyed without a command.
struct Control {
  std::string label;
  Command command = Command::none;

  bool operator==(const Control&) const = default;
};

// Shares of the progress bar, whose end is "complete".
struct Meter {
  double filled = 0;
  std::optional<double> playable;  // empty for work that has no such point, and 1 for a plain install
  bool active = true;

  bool operator==(const Meter&) const = default;
};

enum class Tone : uint8_t { news, warning, failure };

struct Notice {
  Tone tone = Tone::news;
  std::string title;
  std::string advice;
  std::string detail;  // the error itself, for support
  Control first;
  Control second;

  bool operator==(const Notice&) const = default;
};

struct Face {
  Control main;
  Control side;
  std::string headline;
  std::string figures;
  std::optional<Meter> meter;
  std::optional<Notice> notice;
};

Face face_of(const Model& model, const Texts& texts);
// The one most pressing.
std::optional<Notice> notice_of(const Model& model, const Texts& texts);

}  // namespace sprout::launcher::window
