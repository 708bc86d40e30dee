#include "downloader/apply/staged_syncs.hpp"

#include "downloader/store/sync_step.hpp"

namespace sprout::downloader {
namespace {

constexpr uint64_t kForgetStep = 32'000'000;  // a page that is half written must be read back, so not at every sync

}  // namespace

bool StagedSyncs::is_due() const { return unsynced_download_.is_due() || unsynced_size_ >= kStagedWriteStep; }

void StagedSyncs::pass_on_failure() const {
  if (failure_) throw Error(*failure_);
}

void StagedSyncs::wake() {
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  due_.notify_one();
}

void StagedSyncs::changed(size_t entry, uint64_t bytes_written) {
  durable_[entry] = false;
  if (bytes_written == 0) return;
  const std::lock_guard lock(mutex_);
  pass_on_failure();
  unsynced_.insert(entry);
  unsynced_size_ += bytes_written;
  if (unsynced_size_ >= kStagedWriteStep) wake();
}

void StagedSyncs::written(std::span<const size_t> entries, uint64_t downloaded) {
  std::unique_lock lock(mutex_);
  pass_on_failure();
  unsynced_.insert(entries.begin(), entries.end());
  unsynced_download_.add(downloaded);
  if (!unsynced_download_.is_due()) return;
  wake();
  synced_.wait(lock, [&] { return failure_ || !unsynced_download_.is_too_much(); });
  pass_on_failure();
}

void StagedSyncs::end() {
  thread_ = {};
  pass_on_failure();
}

void StagedSyncs::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!failure_ && due_.wait(lock, stop, [&] { return is_due(); }) && !stop.stop_requested()) {
    const uint64_t covered = unsynced_download_.bytes();
    const std::set<size_t> entries = std::exchange(unsynced_, {});
    const uint64_t size = std::exchange(unsynced_size_, 0);
    std::optional<Error> failure;
    lock.unlock();
    try {
      sync(entries);
    } catch (const std::exception& exception) {
      failure = as_error(exception);
    }
    lock.lock();
    failure_ = std::move(failure);
    if (!failure_) unsynced_download_.remove(covered);
    synced_.notify_all();
    lock.unlock();
    spare_cache(entries, size);
    lock.lock();
  }
}

void StagedSyncs::spare_cache(const std::set<size_t>& synced, uint64_t size) {
  if (cache_share_.fits(size)) return;
  to_forget_.insert(synced.begin(), synced.end());
  if ((to_forget_size_ += size) < kForgetStep) return;
  to_forget_size_ = 0;
  for (const size_t each : std::exchange(to_forget_, {})) os::forget_cached(journal_.staged(site_, each));
}

void StagedSyncs::sync(const std::set<size_t>& entries) {
  std::vector<std::string> paths;
  bool all_named = true;
  for (const size_t each : entries) {
    paths.push_back(journal_.staged(site_, each));
    all_named &= named_[each];
    named_[each] = true;
    durable_[each] = journal_.kind(each) == os::FileKind::file;  // first, so that a change meanwhile takes it back
  }
  if (all_named && paths.size() == 1) return os::File(paths.front(), os::Open::edit).sync();
  os::sync_many(site_.staging(), paths);
}

}  // namespace sprout::downloader
