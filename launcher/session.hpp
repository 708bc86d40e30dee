#pragma once

#include "core/format/install.hpp"
#include "core/format/json.hpp"
#include "ipc/client.hpp"
#include "launcher/audience.hpp"

namespace sprout::launcher {

class TokenKeeper;

// Throws, with the remedy, unless `sprout install` was run on the folder.
InstallPaths find_install(const std::string& folder);

// An action's dealings with an install's sproutd, whose notes and progress go to the audience.
class Session {
 public:
  Session(InstallPaths paths, Audience& audience);
  ~Session();

  const InstallPaths& paths() const { return paths_; }
  Audience& audience() const { return audience_; }
  TokenKeeper& tokens() { return *tokens_; }
  // The jobs are listed in downloader/jobs/jobs.hpp. In a private game, a login comes before those that download.
  Json run(const Json& job) { return run(job, audience_.stop()); }
  Json run(const Json& job, const std::stop_token& cancel);
  // Runs while the Session lives. `stopped` is called on `sprout stop`; a failure is only told to the player.
  void start(const Json& job, std::function<void()> stopped = {});
  void with_gauges(const std::function<void(const ipc::Gauges&)>& read) { client_->with_gauges(read); }

 private:
  Json call(const Json& job, const std::stop_token& cancel, bool& refused);

  InstallPaths paths_;
  Audience& audience_;
  std::unique_ptr<ipc::Client> client_;
  std::unique_ptr<TokenKeeper> tokens_;
};

}  // namespace sprout::launcher
