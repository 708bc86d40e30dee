#pragma once

#include "launcher/session.hpp"
#include "launcher/window/state/shared_model.hpp"

// How what is on disk gets into the model.
namespace sprout::launcher::window {

inline constexpr int kBannerWidth = 880;
inline constexpr int kBannerHeight = 232;

void read_installer(const std::string& installer, SharedModel& shared);
void read_branding(const InstallPaths& paths, SharedModel& shared);
// Needs no sproutd, which cannot start on a full disk.
void read_install(const InstallPaths& paths, SharedModel& shared);
// The same, and what only sproutd knows: how much is here.
void count_install(Session& session, SharedModel& shared);

}  // namespace sprout::launcher::window
