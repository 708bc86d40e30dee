#pragma once

#include <chrono>
#include <memory>
#include <string>

namespace sprout::ops {

struct ServeOptions {
  std::string repo;
  std::string host = "127.0.0.1";
  int port = 0;                         // zero picks a free one
  uint64_t rate = 0;                    // bytes a second for all connections together; zero for no limit
  std::chrono::milliseconds latency{};  // a round trip
  std::string log;                      // gets a line of JSON as each request ends
};

// Serves a repo as a CDN would, over a line as slow as asked. It takes connections from construction on.
class Server {
 public:
  explicit Server(const ServeOptions& options);
  ~Server();

  const std::string& url() const;
  // Answers until stop() is called and idle clients have gone.
  void run();
  // Cuts the transfers under way, and gives them a moment to be logged. Thread-safe.
  void stop();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sprout::ops
