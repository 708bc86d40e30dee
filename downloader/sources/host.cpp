#include "downloader/sources/host.hpp"

#include <algorithm>
#include <limits>

namespace sprout::downloader {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kSampleBytes = 100'000;
constexpr auto kSampleTime = 1s;
constexpr auto kFirstRest = 30s;
constexpr auto kBelieved = 15min;
constexpr auto kLagging = 1min;

Clock::duration rest_after(int times) {
  return std::min<Clock::duration>(kFirstRest * (1 << std::min(times - 1, 8)), kBelieved);
}

}  // namespace

Host::Standing Host::standing(const PackId& pack, Clock::time_point now) const {
  if (now < asked_rest) return Standing::overloaded;
  if (now < damaging_until) return Standing::damaging;
  if (const auto found = lacking_until.find(pack); found != lacking_until.end() && now < found->second)
    return Standing::lacking;
  return failures > 0 ? Standing::failing : Standing::sound;
}

Seconds Host::cost(uint64_t size) const {
  return speed > 0 ? latency + Seconds(static_cast<double>(size) / speed)
                   : Seconds(std::numeric_limits<double>::infinity());
}

bool Host::is_due_for_trial(const PackId& pack, Clock::time_point now) const {
  return now >= next_trial && standing(pack, now) <= Standing::failing;
}

void Host::begin_trial(Clock::time_point now) {
  next_trial = now + kFirstRest;  // in case a blocked read cuts it short
  meter = {};
  sampled_bytes = 0;
  sampled_time = {};
}

void Host::answered(Seconds after) {
  failures = 0;
  // A new connection or a cold cache makes one reply late, but nothing makes one early.
  latency = latency == Seconds() || after < latency ? after : latency + (after - latency) / 8;
}

void Host::received(uint64_t bytes, Seconds time, Clock::time_point now) {
  meter.add(bytes, time);
  sampled_bytes += bytes;
  sampled_time += time;
  if (sampled_bytes < kSampleBytes && sampled_time < kSampleTime) return;
  speed = std::max(1.0, static_cast<double>(meter.bytes_in(1s)));
  next_trial = now + kBelieved;
}

void Host::slowed(double rate, Clock::time_point now) {
  begin_trial(now);
  speed = std::max(1.0, rate);
  next_trial = now + kBelieved / 5;
}

void Host::failed(Clock::duration retry_after, Clock::time_point now) {
  // Requests that were under way together fail together, and count once.
  if (failures == 0 || now >= next_trial - rest_after(failures) + kSampleTime) ++failures;
  asked_rest = std::max(asked_rest, now + std::min<Clock::duration>(retry_after, kBelieved));
  next_trial = now + rest_after(failures);
}

void Host::lacks(const PackId& pack, Clock::time_point now) {
  std::erase_if(lacking_until, [&](const auto& item) { return item.second <= now; });
  lacking_until[pack] = now + kLagging;
}

void Host::damaged(Clock::time_point now) {
  if (now >= damaging_until) ++damages;
  damaging_until = now + rest_after(damages + 2);
}

}  // namespace sprout::downloader
