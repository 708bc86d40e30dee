#pragma once

#include "core/format/install.hpp"
#include "core/format/json.hpp"
#include "ipc/client.hpp"

namespace sprout::launcher {

// Throws, with the remedy, unless `sprout install` was run on the folder.
InstallPaths find_install(const std::string& folder);

// A command's dealings with an install's sproutd, whose notes and progress it shows.
class Session {
 public:
  explicit Session(InstallPaths paths);

  const InstallPaths& paths() const { return paths_; }
  // The jobs are listed in downloader/jobs/jobs.hpp.
  Json run(const Json& job, const std::stop_token& cancel = {});
  // Runs while the Session lives. `ended` is called if it ends by itself or by `sprout stop`.
  void start(const Json& job, std::function<void()> ended = {});

 private:
  InstallPaths paths_;
  std::unique_ptr<ipc::Client> client_;
};

}  // namespace sprout::launcher
