#pragma once

#include <future>

#include "core/format/install.hpp"
#include "ipc/client.hpp"
#include "launcher/login/login.hpp"

namespace sprout::launcher {

// Keeps sproutd supplied with a private repo's tokens (docs/login.md): resends them if it restarts, and runs the
// login program again when they run out. For a public repo it does nothing.
class TokenKeeper {
 public:
  TokenKeeper(InstallPaths paths, Audience& audience) : paths_(std::move(paths)), audience_(audience) {}

  // If the repo is private, and only the first time. Throws unless the player is logged in.
  void log_in_first();
  // The same, but a failure is only a note, as what is installed works without the network.
  void try_to_log_in_first();
  // Has those two take the repo for private. False if there is no login program, or it has run already.
  bool suspect_privacy();
  bool has_tokens() const { return thread_.joinable(); }
  // The game's login: that first one, if it was by the same program and is still fresh; otherwise one by `command`.
  ipc::HandOff log_in_for_game(const os::Command& command);

 private:
  struct First {
    std::string program;  // its file's name
    ipc::HandOff hand_off;
    Clock::time_point time;
    std::optional<Error> failure;
  };

  void keep(DownloadPass pass);
  void watch(const std::stop_token& stop, std::promise<void>& supplied);
  void supply(bool again, const std::stop_token& stop);
  void renew(const std::stop_token& stop);

  InstallPaths paths_;
  Audience& audience_;
  bool suspected_ = false;
  std::optional<First> first_;
  std::unique_ptr<ipc::Client> client_;
  // The thread's own while it runs.
  DownloadPass pass_;
  Clock::time_point given_;
  std::jthread thread_;
};

}  // namespace sprout::launcher
