#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "core/units.hpp"

namespace sprout {

// Shows one step of long work on stderr: a bar on a terminal, and a plain line every few seconds elsewhere.
// A step that ends quickly prints nothing. Thread-safe.
class Progress {
 public:
  enum class Unit { bytes, items };

  Progress(std::string step, uint64_t total, Unit unit = Unit::bytes);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(uint64_t amount) { show(done_ += amount, total_); }
  void show(uint64_t done, uint64_t total);

 private:
  std::string step_;
  uint64_t total_;
  Unit unit_;
  bool terminal_;
  std::atomic<uint64_t> done_ = 0;
  std::mutex mutex_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_ = started_;
  size_t width_ = 0;  // of the bar on the terminal
};

}  // namespace sprout
