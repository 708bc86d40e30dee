#pragma once

#include <list>

#include "core/net/curl.hpp"
#include "core/net/http.hpp"

namespace sprout::net {

// Decides which requests share a connection: only those of one batch. Left to itself libcurl would put all on one
// under HTTP/2, where an urgent request queues behind the others, and where one TCP window would have to fill the line.
class Connections {
 public:
  static constexpr long kOfABatch = 6;  // where it turns out that they cannot share one
  static constexpr long kIdle = 24;     // enough for all the ranges and blocked reads that may run at once

  // What libcurl keeps between requests.
  struct Slot {
    Owned<CURLSH, &curl_share_cleanup> share;
    Lane lane = Lane::urgent;
    uint64_t batch = 0;
    long connections = 0;  // at most
  };
  using Lease = std::shared_ptr<Slot>;

  Lease take(Lane lane, uint64_t batch);
  // A request has ended with this result, having opened that many connections. One that is aborted has no result.
  void ended(const Lease& lease, CURLcode result, long opened);
  long http_version() const;

 private:
  std::list<Lease> slots_;  // warmest first
  int http2_failures_ = 0;
};

}  // namespace sprout::net
