#include "core/net/document.hpp"

#include "core/limits.hpp"
#include "core/net/backoff.hpp"

namespace sprout::net {
namespace {

// A reply that trickles just fast enough to count as alive still ends.
constexpr std::chrono::minutes kAttemptLimit{2};

// Returns false if the deadline came first.
bool poll_until(Http& http, const std::stop_token& stop, Clock::time_point deadline, const bool& done) {
  const std::stop_callback on_stop(stop, [&] { http.wake(); });
  while (!done && !stop.stop_requested() && Clock::now() < deadline) http.poll(deadline);
  if (!done) http.abort(0);
  if (stop.stop_requested()) fail(Fault::cancelled, "the download was cancelled");
  return done;
}

Outcome attempt(Http& http, const Get& get, const std::stop_token& stop, Clock::duration limit, Bytes& bytes) {
  Outcome outcome;
  bool done = false;
  http.start(
      0, get,
      [&](ByteView more) {
        bytes += more;
        if (bytes.size() > kMaxDocumentSize) fail(Fault::corrupt, "{} is far too long", public_part(get.url));
      },
      [&](const Outcome& ended) {
        outcome = ended;
        done = true;
      });
  if (!poll_until(http, stop, Clock::now() + limit, done)) {
    outcome.error = Error(Fault::timeout, fmt::format("{} did not answer in time", public_part(get.url)));
  }
  return outcome;
}

}  // namespace

void get_document(Http& http, Get get, const std::stop_token& stop, TimeLimit limit,
                  const std::function<void(const Document&)>& accept, const OnSetback& on_setback) {
  Backoff backoff(std::random_device{}());
  while (true) {
    const Clock::time_point started = Clock::now();
    Document document;
    const Outcome outcome = attempt(http, get, stop, limit.value_or(kAttemptLimit), document.bytes);
    if (outcome.error && on_setback && on_setback(outcome, get)) continue;
    if (outcome.is_passing()) {
      if (limit || !backoff.failed(started, Clock::now(), outcome.retry_after)) throw Error(*outcome.error);
      poll_until(http, stop, backoff.resume(), false);
      continue;
    }
    try {
      if (outcome.error) throw Error(*outcome.error);
      document.server_time = outcome.server_time;
      return accept(document);
    } catch (const Error&) {
      if (std::exchange(get.past_caches, true)) throw;
    }
  }
}

}  // namespace sprout::net
