#pragma once

#include "core/format/install.hpp"
#include "core/format/servers.hpp"

// What an install keeps for the start-up chain. Each file is replaced atomically.
namespace sprout {

// The list of the last verified channel. Written by sproutd alone, and only when it differs.
std::vector<GameServer> load_servers(const InstallPaths& paths);
void save_servers(const InstallPaths& paths, const std::vector<GameServer>& servers);

// A prerequisite that ran and succeeded.
struct PrerequisiteRun {
  std::vector<std::string> command;
  Hash program;
  Hash release;  // the last one known to hold that program, which spares reading it at each start
};

// The launcher's. A damaged file reads as empty, which costs only another run.
std::vector<PrerequisiteRun> load_prerequisite_runs(const InstallPaths& paths);
void save_prerequisite_runs(const InstallPaths& paths, const std::vector<PrerequisiteRun>& runs);

// Whether the repo is private, so that a login comes before any download. It holds no secret.
struct DownloadLogin {
  bool needed = false;
  std::vector<std::string> command;  // empty for the release's own login program

  bool empty() const { return !needed; }
};

// The launcher's. A damaged file reads as a public repo.
DownloadLogin load_download_login(const InstallPaths& paths);
void save_download_login(const InstallPaths& paths, const DownloadLogin& login);

}  // namespace sprout
