#include "core/files.hpp"
#include "core/format/json.hpp"
#include "core/log/log.hpp"
#include "core/net/http.hpp"
#include "downloader/sources/hosts.hpp"

namespace sprout::downloader {
namespace {

constexpr int kFormat = 1;
constexpr int64_t kLongestBelief = 900;  // seconds; bounds the harm of a clock that was put back

struct Measure {
  double speed = 0;
  double latency = 0;
  int failures = 0;
  int64_t next_trial = 0;  // seconds since 1970
};
SPROUT_JSON(Measure, speed, latency, failures, next_trial)

struct Measures {
  std::map<std::string, Measure> hosts;
};
SPROUT_JSON(Measures, hosts)

void restore(Host& host, const Measure& measure) {
  const int64_t now = unix_time();
  host.speed = std::clamp(measure.speed, 0.0, 1e12);
  host.latency = Seconds(std::clamp(measure.latency, 0.0, 60.0));
  host.failures = std::clamp(measure.failures, 0, 100);
  host.next_trial =
      Clock::now() + std::chrono::seconds(std::clamp(measure.next_trial, now, now + kLongestBelief) - now);
}

}  // namespace

void load_measures(const std::string& path, Hosts& hosts) {
  try {
    const std::optional<Bytes> text = read_file_if_exists(path);
    Measures measures = text ? decode_document<Measures>(*text, kFormat, path) : Measures();
    for (const Host& listed : hosts.all()) {
      hosts.change(listed.url, [&](Host& host) { restore(host, measures.hosts[net::public_part(host.url)]); });
    }
  } catch (const Error& error) {
    log_error("{}", error.what());
  }
}

void save_measures(const std::string& path, const Hosts& hosts) {
  if (hosts.size() < 2) return;
  const Clock::time_point now = Clock::now();
  Measures measures;
  for (const Host& host : hosts.all()) {
    // One that sent damage starts the next run as one that failed.
    const Clock::time_point next_trial = std::max({host.next_trial, host.damaging_until, now});
    measures.hosts[net::public_part(host.url)] = {
        host.speed, host.latency.count(), std::max(host.failures, now < host.damaging_until ? 1 : 0),
        unix_time() + std::chrono::duration_cast<std::chrono::seconds>(next_trial - now).count()};
  }
  try {
    replace_file(path, encode_document(measures, kFormat));
  } catch (const Error& error) {
    log_error("{}", error.what());
  }
}

}  // namespace sprout::downloader
