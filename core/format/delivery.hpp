#pragma once

#include <string>
#include <vector>

namespace sprout {

class InstallPaths;

inline constexpr size_t kMaxMirrors = 8;

// The addresses that a channel gives its players, beside the one that they installed from.
struct Delivery {
  std::vector<std::string> mirrors;  // copies of the repo
  std::string reports;               // where health reports go, if the player agrees; empty for nowhere

  bool empty() const { return mirrors.empty() && reports.empty(); }
  bool operator==(const Delivery&) const = default;
};

// What the player is asked, beside Settings::reports.
inline constexpr const char* kReportsQuestion =
    "Send the game's publisher anonymous reports of updates, crashes and waits for downloads?";

// That of the last verified channel. Written by sproutd alone. A damaged file reads as empty until the next check.
Delivery load_delivery(const InstallPaths& paths);
void save_delivery(const InstallPaths& paths, const Delivery& delivery);

}  // namespace sprout
