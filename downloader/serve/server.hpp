#pragma once

#include <list>

#include "downloader/serve/foresight.hpp"
#include "downloader/serve/inbox.hpp"
#include "downloader/serve/miss.hpp"
#include "downloader/serve/run_mark.hpp"
#include "ipc/mailbox.hpp"

namespace sprout::downloader {

// Answers the clients' requests, on one thread that never waits for the network or a sync. What a client sends is
// untrusted: at worst it is dropped.
class Server {
 public:
  // `lock` is the install's, and is held.
  Server(InstallPaths paths, os::File lock);
  ~Server();

  // Returns when the last client has left, or one has said to stop.
  void run();

 private:
  struct Open {
    std::shared_ptr<void> work;   // dropping it cancels
    std::shared_ptr<void> shown;  // in the install's Activity
    bool blocked = false;
    std::shared_ptr<void> wait;  // times a blocked read
  };
  struct Client {
    explicit Client(std::unique_ptr<ipc::Peer> connected);

    std::unique_ptr<ipc::Peer> peer;
    ipc::Shared& shared;
    ipc::Mailbox mailbox;
    std::shared_ptr<Reading> reading;
    std::shared_ptr<Foresight> foresight;
    std::map<uint64_t, Open> open;
    uint32_t pings_heard = 0;
    bool leaving = false;
  };

  void receive(uint64_t client);
  void handle(uint64_t client, const ipc::Request& request);
  void fetch(uint64_t client, const ipc::Request& request);
  void start_job(uint64_t client, const ipc::Request& request);
  void reply(uint64_t client, const ipc::Reply& reply);
  void stop();
  void publish_gauges();
  void hear_signals();
  void watch_quota();
  Install& install();

  InstallPaths paths_;
  // Hung up on last: a client that is leaving takes that to mean that the install is free, and will not change.
  std::map<uint64_t, Client> clients_;
  os::File lock_;
  std::unique_ptr<ipc::Listener> listener_;
  Inbox inbox_;
  std::atomic<Clock::time_point> gauges_due_{};
  RunMark mark_{paths_};
  std::optional<Install> install_;
  std::list<std::jthread> jobs_;
  uint64_t stored_at_quota_check_ = 0;
  bool checking_quota_ = false;
  bool stopping_ = false;
};

}  // namespace sprout::downloader
