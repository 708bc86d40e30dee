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
}

void Unsynced::remove(uint64_t bytes) {
  total -= bytes;
  bytes_ -= bytes;
}

bool Unsynced::is_due() const { return bytes_ >= kSyncStep; }

}  // namespace sprout::downloader
