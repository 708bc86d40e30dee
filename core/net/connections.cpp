#include "core/net/connections.hpp"

#include <algorithm>

namespace sprout::net {
namespace {

constexpr int kHttp2Failures = 3;  // after which something on the way is taken to garble it

}  // namespace

Connections::Lease Connections::take(Lane lane, uint64_t batch) {
  auto found = std::ranges::find_if(slots_, [&](const Lease& slot) {
    return batch != 0 && slot->batch == batch && slot->lane == lane && slot.use_count() > 1;
  });
  if (found == slots_.end())
    found =
        std::ranges::find_if(slots_, [&](const Lease& slot) { return slot->lane == lane && slot.use_count() == 1; });
  if (found == slots_.end()) {
    found = slots_.insert(slots_.end(), std::make_shared<Slot>());
    (*found)->share.reset(curl_share_init());
    curl_share_setopt((*found)->share.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    curl_share_setopt((*found)->share.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
  }
  (*found)->lane = lane;
  (*found)->batch = batch;
  slots_.splice(slots_.end(), slots_, found);
  return *found;
}

void Connections::ended(const Lease& lease, CURLcode result, long opened) {
  // After a failure the slot goes, as libcurl would use an HTTP/2 connection again even if it has fallen silent.
  if (std::erase(slots_, lease) == 0) return;
  if (result == CURLE_OK) slots_.push_front(lease);
  if (result == CURLE_HTTP2 || result == CURLE_HTTP2_STREAM) ++http2_failures_;
  // libcurl closes no idle connection by itself, so in time every slot would hold a whole batch's. The coldest go.
  lease->connections = std::min(lease->connections + opened, kOfABatch);
  long idle = 0;
  slots_.remove_if([&](const Lease& slot) { return slot.use_count() == 1 && (idle += slot->connections) > kIdle; });
}

long Connections::http_version() const {
  return http2_failures_ < kHttp2Failures ? long{CURL_HTTP_VERSION_2TLS} : long{CURL_HTTP_VERSION_1_1};
}

}  // namespace sprout::net
