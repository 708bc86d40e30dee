#pragma once

#include <map>

#include "core/hash.hpp"
#include "downloader/schedule/rate_meter.hpp"

namespace sprout::downloader {

// What is known of one place that serves the repo. Pure logic: the caller gives the time.
struct Host {
  // Best first.
  enum class Standing : uint8_t { sound, failing, lacking, damaging, overloaded };

  std::string url;
  double speed = 0;  // bytes a second once a reply flows; 0 until measured
  Seconds latency{};
  int failures = 0;              // in a row
  Clock::time_point next_trial;  // until then its figures, or its failure, are believed
  Clock::time_point asked_rest;  // its Retry-After
  int damages = 0;
  Clock::time_point damaging_until;
  std::map<PackId, Clock::time_point> lacking_until;
  // Since the last trial began.
  RateMeter meter;
  uint64_t sampled_bytes = 0;
  Seconds sampled_time{};

  Standing standing(const PackId& pack, Clock::time_point now) const;
  // How long it would take; infinite until it is measured.
  Seconds cost(uint64_t size) const;
  bool is_due_for_trial(const PackId& pack, Clock::time_point now) const;

  void begin_trial(Clock::time_point now);
  void answered(Seconds after);
  void received(uint64_t bytes, Seconds time, Clock::time_point now);
  // It fell far behind what was known of it.
  void slowed(double rate, Clock::time_point now);
  void failed(Clock::duration retry_after, Clock::time_point now);
  void lacks(const PackId& pack, Clock::time_point now);
  void damaged(Clock::time_point now);
};

}  // namespace sprout::downloader
