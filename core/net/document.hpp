#pragma once

#include <stop_token>

#include "core/net/http.hpp"

namespace sprout::net {

struct Document {
  Bytes bytes;
  std::optional<int64_t> server_time;
};

// With a limit there is one attempt, which gets that long: for a check that must not hold up play.
using TimeLimit = std::optional<Clock::duration>;

// Hears of each failed attempt. Returns true if it has changed the request, which is then sent again at once.
using OnSetback = std::function<bool(const Outcome&, Get&)>;

// Downloads a small object whole, and lets `accept` throw if it is not the right one. Passing failures are retried with
// back-off, and a refused or missing object is asked for once more, past caches.
void get_document(Http& http, Get get, const std::stop_token& stop, TimeLimit limit,
                  const std::function<void(const Document&)>& accept, const OnSetback& on_setback = {});

}  // namespace sprout::net
