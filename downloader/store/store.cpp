#include "downloader/store/store.hpp"

#include <unordered_set>

#include "core/log/log.hpp"
#include "core/os/priority.hpp"
#include "downloader/store/sync_step.hpp"

namespace sprout::downloader {
namespace {

constexpr std::chrono::seconds kSyncDelay{2};
constexpr size_t kWriteSize = 500'000;
constexpr size_t kLargestWrite = kWriteSize + sizeof(RecordHeader) + kMaxChunkSize;
constexpr size_t kSegmentsToASync = 3;  // as a small download may yield much

}  // namespace

Store::Store(std::string folder, uint64_t cache_share)
    : folder_(std::move(folder)),
      reader_(folder_, SegmentMaps::kForStreaming),
      parts_(recover_store(folder_)),
      cache_share_(cache_share) {
  segment_ = parts_.index.last_segment();
  if (const auto lengths = parts_.index.lengths(); lengths.contains(segment_)) segment_size_ = lengths.at(segment_);
  syncer_ = std::jthread([this](const std::stop_token& stop) { sync_in_background(stop); });
}

Store::~Store() {
  syncer_ = {};
  try {
    sync();
    if (parts_.table.seal() == 0 && !table_in_doubt_) parts_.table.set_seal(parts_.index.generation());
  } catch (const Error& error) {
    log_error("{}", error.what());
  }
}

void Store::begin_change() {
  if (parts_.table.seal() != 0) parts_.table.set_seal(0);
  if (pending_.empty()) changed_.notify_all();
}

void Store::erase(uint64_t head, Place place) {
  begin_change();
  parts_.table.replace(head, place, std::nullopt);
  pending_.erased.push_back(place);
}

void Store::forget(const Held& chunk) {
  const Lock lock(mutex_);
  erase(chunk.head, chunk.place);
}

bool Store::check_locked(const Hash& hash) {
  bool intact = false;
  parts_.table.find(hash.head(), ~uint64_t{0}, [&](Place place) {
    const auto found = reader_.at(place);
    if (found && found->record.header.hash.head() == hash.head() && found->record.is_intact()) {
      return intact = found->record.header.hash == hash;
    }
    log_error("a chunk in segment {} is damaged, and will be fetched again", place.segment);
    erase(hash.head(), place);
    return false;
  });
  return intact;
}

bool Store::check(const Hash& hash) {
  if (!reader_.has(hash)) return false;
  if (reader_.find(hash)) return true;
  const Lock lock(mutex_);
  return check_locked(hash);
}

std::shared_ptr<void> Store::expect(uint64_t size) {
  const auto set = [this](uint64_t expected) {
    const Lock lock(mutex_);
    expected_size_ = expected;
  };
  set(size);
  return {nullptr, [set](void*) { set(0); }};
}

void Store::open_segment() {
  segment_file_ = std::make_shared<os::File>(segment_path(folder_, segment_), os::Open::edit_or_create);
  folder_changed_ = true;
}

void Store::close_segment() {
  segment_file_.reset();
  segment_size_ = kSegmentSize;
}

Place Store::append(ByteView records) {
  if (segment_size_ + records.size() > kSegmentSize) {
    if (segment_file_ && !cache_share_.fits(segment_size_)) to_forget_.push_back(segment_);
    close_segment();
    segment_size_ = 0;
    ++segment_;
  }
  if (!segment_file_) open_segment();
  // Short of the segment's end, which may stay empty.
  if (segment_size_ == 0 && expected_size_ > kLargestWrite)
    segment_file_->reserve(0, std::min<uint64_t>(expected_size_, kSegmentSize - kLargestWrite));
  expected_size_ -= std::min<uint64_t>(expected_size_, records.size());
  segment_file_->write_at(segment_size_, records);
  const Place place{segment_, static_cast<uint32_t>(segment_size_)};
  pending_.lengths[segment_] = segment_size_ += records.size();
  unsynced_size_ += records.size();
  if (unsynced_.empty() || unsynced_.back() != segment_file_) unsynced_.push_back(segment_file_);
  return place;
}

void Store::grow_table() {
  uint64_t count = 0;
  parts_.table.each([&](uint64_t, Place) { ++count; });
  parts_.table = ChunkTable::create(folder_, count + 1, [&](ChunkTable& larger) {
    parts_.table.each([&](uint64_t head, Place place) { larger.insert(head, place); });
  });
}

void Store::add(std::span<const CheckedChunk* const> chunks, ByteView records) {
  const Lock lock(mutex_);
  if (sync_failure_) throw Error(*sync_failure_);
  begin_change();
  Place place = append(records);
  for (const CheckedChunk* each : chunks) {
    if (!check_locked(each->chunk.hash)) {  // or another thread was first
      if (parts_.table.is_full()) grow_table();
      parts_.table.insert(each->chunk.hash.head(), place);
      pending_.added.push_back({place, each->chunk.hash.head()});
    }
    place.offset += static_cast<uint32_t>(sizeof(RecordHeader) + each->stored.size());
  }
}

uint64_t Store::put(std::span<const CheckedChunk> chunks, uint64_t downloaded) {
  std::unordered_set<Hash> seen;
  std::vector<const CheckedChunk*> fresh;
  thread_local Bytes records;
  records.clear();
  uint64_t size = 0;
  for (const CheckedChunk& each : chunks) {
    if (check(each.chunk.hash) || !seen.insert(each.chunk.hash).second) continue;
    size += each.chunk.size;
    fresh.push_back(&each);
    append_record(records, each.chunk, each.stored, each.origin ? &*each.origin : nullptr);
    if (records.size() < kWriteSize) continue;
    add(std::exchange(fresh, {}), records);
    records.clear();
  }
  if (!fresh.empty()) add(fresh, records);
  if (size > 0) keep_up(downloaded);
  return size;
}

bool Store::is_sync_due() const {
  return unsynced_download_.is_due() || unsynced_size_ >= kSyncStep || unsynced_.size() >= kSegmentsToASync;
}

void Store::keep_up(uint64_t downloaded) {
  // A game's read must not wait for the disk, here or behind another writer that shares the limit.
  const bool in_play = in_play_ && in_play_();
  Lock lock(mutex_);
  unsynced_download_.add(in_play ? 0 : downloaded);
  if (!is_sync_due()) return;
  const auto is_far_ahead = [&] { return unsynced_download_.is_too_much() || unsynced_.size() >= kSegmentsToASync; };
  const bool waits = is_far_ahead();
  lock.unlock();
  changed_.notify_all();
  if (!waits || in_play) return;
  lock.lock();
  // Not for the lock, which the next sync in the background may take first.
  changed_.wait(lock, [&] { return !syncing_ || !is_far_ahead(); });
  if (!is_far_ahead()) return;
  lock.unlock();
  const Lock syncing(sync_mutex_);
  lock.lock();
  if (is_far_ahead()) sync(lock, Extent::segments);
}

void Store::sync() {
  const Lock syncing(sync_mutex_);
  Lock lock(mutex_);
  sync(lock, Extent::all);
}

// Called with both locks.
void Store::sync(Lock& lock, Extent extent) {
  if (sync_failure_) throw Error(*sync_failure_);
  const uint64_t downloaded = unsynced_download_.bytes();
  // Records prove themselves, so the index may lag by a segment. The next start would read that much again.
  const bool indexes = extent == Extent::all || pending_.lengths.size() > 1;
  const Index::Change change = indexes ? std::exchange(pending_, {}) : Index::Change();
  const auto files = std::exchange(unsynced_, {});
  const auto to_forget = std::exchange(to_forget_, {});
  const bool folder_changed = std::exchange(folder_changed_, false);
  unsynced_size_ = 0;
  syncing_ = true;
  const std::shared_ptr<void> at_end(nullptr, [&](void*) {
    if (!lock) lock.lock();
    syncing_ = false;
    changed_.notify_all();
  });
  lock.unlock();
  try {
    // This is when the disk works. Readers wait for none of it, as they see a chunk once it is put.
    std::shared_ptr<void> lowered;
    if (!files.empty() && in_play_ && in_play_()) {
      os::set_disk_priority(os::DiskPriority::low);
      lowered = {nullptr, [](void*) { os::set_disk_priority(os::DiskPriority::normal); }};
    }
    for (const auto& file : files) file->sync();
    if (folder_changed) os::sync_folder(folder_);
    lock.lock();
    unsynced_download_.remove(downloaded);
    lock.unlock();
    changed_.notify_all();
    if (!change.empty()) parts_.index.apply(change);
    for (const uint32_t segment : to_forget) os::forget_cached(segment_path(folder_, segment));
  } catch (const Error& error) {
    // A second sync may claim success for bytes that the first one lost. The next start checks the segments' tails.
    lock.lock();
    sync_failure_ = error;
    throw;
  }
}

bool Store::has_failed() {
  const Lock lock(mutex_);
  return sync_failure_.has_value();
}

void Store::sync_in_background(const std::stop_token& stop) {
  os::take_short_turns();  // a sync wakes it several times, and the download may be waiting
  Lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !pending_.empty(); })) {
    const bool busy = changed_.wait_for(lock, stop, kSyncDelay, [&] { return is_sync_due(); });
    lock.unlock();
    const Lock syncing(sync_mutex_);
    lock.lock();
    try {
      sync(lock, busy ? Extent::segments : Extent::all);
    } catch (const Error& error) {
      return log_error("{}", error.what());
    }
    if (stop.stop_requested()) return;
  }
}

}  // namespace sprout::downloader
