#include "downloader/store/unsynced.hpp"

#include <atomic>

#include "downloader/store/sync_step.hpp"

namespace sprout::downloader {
namespace {

std::atomic<uint64_t> total = 0;

}  // namespace

bool Unsynced::has_room(uint64_t unwritten) { return total + unwritten < kMostUnsynced; }

void Unsynced::add(uint64_t bytes) {
  bytes_ += bytes;
  total += bytes;
  judge();
}

void Unsynced::remove(uint64_t bytes) {
  total -= bytes;
  bytes_ -= bytes;
  judge();
}

void Unsynced::judge() { due_ = bytes_ >= kSyncStep || (bytes_ > 0 && !has_room(0)); }

}  // namespace sprout::downloader
