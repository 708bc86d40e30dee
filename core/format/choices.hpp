#pragma once

#include <functional>

#include "core/format/install.hpp"

// The one way to change an install's settings, which launchers and sproutd may all do at once.
namespace sprout {

// The settings, and what their values alone cannot tell.
struct Choices : Settings {
  bool fill_chosen = false;  // until then `fill` is the default, and the file leaves it out

  void choose_fill(FillPolicy policy) {
    fill = policy;
    fill_chosen = true;
  }
};

using ChoicesEdit = std::function<void(Choices&)>;

Choices load_choices(const InstallPaths& paths);
// Loads, edits and saves them under a lock, and returns what was saved. Others wait for `edit`, so it must ask neither
// the player nor the network. It may throw to change nothing.
Choices change_choices(const InstallPaths& paths, const ChoicesEdit& edit);

}  // namespace sprout
