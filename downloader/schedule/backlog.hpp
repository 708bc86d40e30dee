#pragma once

#include "downloader/schedule/scheduler.hpp"

namespace sprout::downloader {

// What must cross the line before some pieces are all here: they themselves, and what the queue has in front of them.
class Backlog {
 public:
  explicit Backlog(std::vector<Queued> queue);

  // Those that are not queued count as asked for now, at this rank.
  void add(std::vector<Location> pieces, Rank rank);
  uint64_t own() const { return own_; }
  uint64_t ahead() const;

 private:
  std::vector<Queued> queue_;  // an own piece has nothing left, as `own_` has it
  std::map<Location, size_t> places_;
  size_t last_turn_ = 0;  // how many of the queue go before the last own piece
  uint64_t own_ = 0;
};

}  // namespace sprout::downloader
