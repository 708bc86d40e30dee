#pragma once

#include "launcher/session.hpp"

// The actions that choose an install's release. Each returns the result of its job (downloader/jobs/jobs.hpp).
namespace sprout::launcher {

struct InstallRequest {
  std::string url;
  Digest<32> key;
  std::string channel;  // empty to keep the install's; at first, live
  std::string ca;       // PEM certificates; empty to keep the install's
  bool plain = false;
  std::string depth = "boot";  // or "fill" or "all"
  std::vector<std::string> tags;
  std::vector<std::string> skipped_tags;
  std::vector<std::string> login;  // the command that opens a private repo; empty to keep the install's
  // Settings that are to hold from the first byte. Each leaves the install's as it is, unless given.
  std::optional<Sharing> sharing;
  std::vector<std::string> seed_addresses;
  bool metered = false;
};

// Makes the install, or resumes it. Leaves nothing behind when the address or the key was wrong.
Json install(const InstallPaths& paths, const InstallRequest& request, Audience& audience);
// `ahead` also downloads an announced release.
Json update(const InstallPaths& paths, const std::string& depth, bool ahead, Audience& audience);
// Gets only what the game needs to start, and leaves the launcher's own update to the caller's background fill.
Json update_to_play(const InstallPaths& paths, Audience& audience);
// Follows another channel of the same repo, and moves to its release.
Json switch_channel(const InstallPaths& paths, const std::string& channel, Audience& audience);
Json roll_back(const InstallPaths& paths, Audience& audience);

}  // namespace sprout::launcher
