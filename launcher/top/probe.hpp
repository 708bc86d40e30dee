#pragma once

#include "core/format/install.hpp"
#include "core/format/json.hpp"
#include "ipc/client.hpp"

namespace sprout::launcher {

// A debugger's hold on an install's sproutd. Its switches end with it, or with its process however that ends.
class Probe {
 public:
  struct Switches {
    uint64_t throttle = 0;  // bytes a second; 0 for none
    bool cut = false;
  };

  Probe(const InstallPaths& paths, std::stop_token stop);

  // What sproutd is doing. Its link's "recent" is the bytes a second since about two seconds ago.
  Json look();
  const Switches& switches() const { return switches_; }
  // They are in force on return.
  void set(Switches switches);
  // The bytes that were removed from the store.
  uint64_t evict(const std::string& path, const std::string& tag);

 private:
  Json run(const Json& job);

  std::stop_token stop_;
  std::unique_ptr<ipc::Client> client_;
  Switches switches_;
  std::optional<uint64_t> holding_;  // the request that keeps them on
  std::deque<std::pair<Clock::time_point, uint64_t>> downloaded_;
};

}  // namespace sprout::launcher
