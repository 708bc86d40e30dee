#pragma once

#include <atomic>
#include <condition_variable>
#include <set>
#include <thread>

#include "core/os/page_cache.hpp"
#include "downloader/apply/journal.hpp"
#include "downloader/store/unsynced.hpp"

namespace sprout::downloader {

// Makes staged downloads durable as they come, so that a power cut costs little of them. Thread-safe.
class StagedSyncs {
 public:
  StagedSyncs(const Site& site, const Journal& journal, uint64_t cache_share = os::CacheShare::usual())
      : site_(site), journal_(journal), named_(journal.size()), durable_(journal.size()), cache_share_(cache_share) {}

  // Call it after each change to a staged file.
  void changed(size_t entry, uint64_t bytes_written = 0);
  // Has these entries synced soon, for what they cost to download. Waits if the disk is too far behind, and throws if
  // it has failed.
  void written(std::span<const size_t> entries, uint64_t downloaded);
  // Waits for the sync that is under way, and throws if any has failed. What is left is the caller's to sync.
  void end();
  // After end(): whether a file has been synced since its last change.
  bool is_durable(size_t entry) const { return durable_[entry]; }

 private:
  bool is_due() const;
  void pass_on_failure() const;
  void wake();
  void run(const std::stop_token& stop);
  void sync(const std::set<size_t>& entries);
  void spare_cache(const std::set<size_t>& synced, uint64_t size);

  const Site& site_;
  const Journal& journal_;
  std::vector<bool> named_;  // durably, for each entry
  std::vector<std::atomic<bool>> durable_;
  os::CacheShare cache_share_;
  std::set<size_t> to_forget_;  // these two are the thread's own
  uint64_t to_forget_size_ = 0;
  std::mutex mutex_;
  std::condition_variable_any due_;
  std::condition_variable synced_;
  std::set<size_t> unsynced_;
  Unsynced unsynced_download_;    // until their sync has ended
  uint64_t unsynced_size_ = 0;    // on the disk, until their sync has begun
  std::optional<Error> failure_;  // a second sync may claim success for bytes that the first one lost
  std::jthread thread_;
};

}  // namespace sprout::downloader
