#include "downloader/apply/staging.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/os/page_cache.hpp"
#include "core/parallel.hpp"
#include "downloader/store/sync_step.hpp"

namespace sprout::downloader {
namespace {

constexpr uint64_t kBlockSize = 4096;
constexpr uint64_t kRunSize = 500'000;  // copied in one write
// For the state, the index and the logs. A switch that ran out of room would leave neither release playable.
constexpr uint64_t kRoomToSwitch = 200'000;
constexpr uint32_t kOwnerEdits = 0600;

uint64_t in_blocks(uint64_t size) { return (size + kBlockSize - 1) / kBlockSize * kBlockSize; }

// About what an entry takes in the journal, and again in the record.
uint64_t record_size(const PlacedEntry& entry) {
  return 40 + entry.path.size() + entry.link_target.size() + entry.chunks.size() * sizeof(ChunkRef);
}

}  // namespace

Staging::Staging(const Site& site, PlacedFiles& wanted, LocalChunks local, const StoreReader& store)
    : site_(site), local_(std::move(local)), store_(store) {
  const std::vector<std::string> names = os::list(site.staging());
  std::unordered_set<std::string> earlier(names.begin(), names.end());
  disk_ = kRoomToSwitch;
  for (PlacedEntry& entry : wanted.entries) {
    disk_ += 2 * record_size(entry);
    if (entry.step < Step::add) continue;
    if (entry.kind != os::FileKind::file) {
      disk_ += kBlockSize;
      continue;
    }
    Staged& staged = files_.emplace_back(Staged{&entry, site.staged(entry.path)});
    std::vector<Slot> slots = lay_out(files_.size() - 1);
    disk_ += in_blocks(staged.size);
    if (entry.step == Step::patch) disk_ += entry.size() - std::min(entry.size(), entry.stamp.size);
    if (earlier.erase(std::string(name_of(staged.path))) > 0) resume(staged, slots);
    to_copy_.insert(to_copy_.end(), slots.begin(), slots.end());
  }
  for (const std::string& name : earlier) remove_tree(join(site.staging(), name));
  local_.sort();
  std::erase_if(to_copy_, [&](const Slot& slot) {
    const bool here = store_.has(slot.chunk->hash) || local_.has(short_hash(slot.chunk->hash));
    if (!here) missing_.push_back(slot);
    return !here;
  });
  to_copy_.shrink_to_fit();
  index_missing();
}

std::vector<Staging::Slot> Staging::lay_out(size_t file) {
  Staged& staged = files_[file];
  const PlacedEntry& entry = *staged.entry;
  std::vector<Slot> slots;
  auto range = entry.patched.begin();
  uint64_t offset = 0;
  for (const ChunkRef& chunk : entry.chunks) {
    while (range != entry.patched.end() && range->end <= offset) ++range;
    if (entry.step != Step::patch || (range != entry.patched.end() && range->begin <= offset)) {
      slots.push_back({&chunk, staged.size, file});
      staged.size += chunk.size;
    }
    offset += chunk.size;
  }
  return slots;
}

// Drops the slots that are filled already, which then serve as a source for other slots of the same chunk.
void Staging::resume(Staged& staged, std::vector<Slot>& slots) {
  os::set_mode(staged.path, staged.entry->mode | kOwnerEdits);
  const os::File file(staged.path, os::Open::edit);
  if (file.info().size > staged.size) file.resize(staged.size);
  os::forget_cached(file);
  std::vector<ChunkRef> held;
  Bytes bytes;
  std::erase_if(slots, [&](const Slot& slot) {
    bytes.resize(slot.chunk->size);
    const bool filled = file.read_at(slot.offset, bytes) == bytes.size() && sha256(bytes) == slot.chunk->hash;
    held.push_back({filled ? slot.chunk->hash : Hash(), slot.chunk->size});
    disk_ -= filled ? slot.chunk->size : 0;
    return filled;
  });
  local_.add(staged.path, held);
}

void Staging::index_missing() {
  std::ranges::sort(missing_, {}, [](const Slot& slot) { return std::tie(slot.chunk->hash, slot.file, slot.offset); });
  taken_ = std::vector<std::atomic<bool>>(missing_.size());
}

void Staging::copy_local(const std::function<void(uint64_t, uint64_t)>& progress) {
  std::vector<std::span<const Slot>> runs;
  uint64_t total = 0;
  for (size_t first = 0, i = 0; i < to_copy_.size(); ++i) {
    const Slot& slot = to_copy_[i];
    const uint64_t end = slot.offset + slot.chunk->size;
    total += slot.chunk->size;
    const bool goes_on = i + 1 < to_copy_.size() && to_copy_[i + 1].follows(slot);
    if (goes_on && end - to_copy_[first].offset < kRunSize) continue;
    runs.push_back(std::span(to_copy_).subspan(first, i + 1 - first));
    first = i + 1;
  }
  std::mutex mutex;
  std::atomic<uint64_t> done = 0;
  parallel_for(runs.size(), [&](size_t i) {
    copy_run(runs[i], mutex);
    progress(done += runs[i].back().offset + runs[i].back().chunk->size - runs[i].front().offset, total);
  });
  to_copy_ = {};
  index_missing();
}

void Staging::copy_run(std::span<const Slot> run, std::mutex& mutex) {
  thread_local Bytes bytes(kRunSize + kMaxChunkSize, '\0');
  size_t size = 0;
  for (const Slot& slot : run) {
    const std::span<char> out = std::span(bytes).subspan(size, slot.chunk->size);
    size += out.size();
    if (store_.read(*slot.chunk, 0, out)) continue;
    if (const std::optional<Bytes> found = local_.read(slot.chunk->hash); found && found->size() == out.size()) {
      found->copy(out.data(), out.size());
    } else {
      const std::lock_guard lock(mutex);
      missing_.push_back(slot);
    }
  }
  write(run.front().file, run.front().offset, ByteView(bytes).substr(0, size));
}

void Staging::write(size_t file, uint64_t offset, ByteView bytes) const {
  const os::File out(files_[file].path, os::Open::edit_or_create, files_[file].entry->mode | kOwnerEdits);
  out.write_at(offset, bytes);
  if (ends_a_stretch(offset, bytes.size())) out.start_sync();
}

size_t Staging::first_missing(const Hash& hash) const {
  const auto found = std::ranges::lower_bound(missing_, hash, {}, [](const Slot& slot) { return slot.chunk->hash; });
  return found != missing_.end() && found->chunk->hash == hash ? static_cast<size_t>(found - missing_.begin())
                                                               : missing_.size();
}

bool Staging::lacks(const Hash& hash) const {
  const size_t first = first_missing(hash);
  return first < missing_.size() && !taken_[first];
}

bool Staging::lacks_any() const {
  return std::ranges::any_of(taken_, [](const std::atomic<bool>& taken) { return !taken; });
}

void Staging::take(std::span<const CheckedChunk> chunks, uint64_t downloaded) {
  std::vector<size_t> run;  // of missing slots that follow each other
  thread_local Bytes bytes;
  bytes.clear();
  const auto write_run = [&] {
    if (!run.empty()) write(missing_[run.front()].file, missing_[run.front()].offset, bytes);
    for (const size_t slot : std::exchange(run, {})) taken_[slot] = true;
    bytes.clear();
  };
  std::vector<size_t> files;
  for (const CheckedChunk& each : chunks) {
    const size_t first = first_missing(each.chunk.hash);
    for (size_t i = first; i < missing_.size() && missing_[i].chunk->hash == each.chunk.hash; ++i) {
      if (missing_[i].chunk->size != each.bytes.size()) fail(Fault::corrupt, "the release gives one chunk two sizes");
      if (taken_[i]) continue;
      if (!run.empty() && (!missing_[i].follows(missing_[run.back()]) || bytes.size() >= kRunSize)) write_run();
      run.push_back(i);
      bytes += each.bytes;
    }
    // A resume copies the chunk's other places from this one.
    if (first < missing_.size()) files.push_back(missing_[first].file);
  }
  write_run();
  sync_in_steps(files, downloaded);
}

void Staging::sync_in_steps(std::span<const size_t> files, uint64_t downloaded) {
  std::unique_lock lock(unsynced_mutex_);
  unsynced_.insert(files.begin(), files.end());
  if ((unsynced_download_ += downloaded) < kSyncStep) return;
  lock.unlock();
  const std::lock_guard syncing(sync_mutex_);
  if (sync_failure_) throw Error(*sync_failure_);
  lock.lock();
  const uint64_t covered = unsynced_download_;
  if (covered < kSyncStep) return;
  std::vector<std::string> paths;
  bool all_named = true;
  for (const size_t each : std::exchange(unsynced_, {})) {
    paths.push_back(files_[each].path);
    all_named &= std::exchange(files_[each].named, true);
  }
  lock.unlock();
  try {
    if (all_named && paths.size() == 1) {
      os::File(paths.front(), os::Open::edit).sync();
    } else {
      os::sync_many(site_.staging(), paths);
    }
  } catch (const Error& error) {
    sync_failure_ = error;
    throw;
  }
  lock.lock();
  unsynced_download_ -= covered;
}

void Staging::seal() {
  if (sync_failure_) throw Error(*sync_failure_);
  if (lacks_any()) fail(Fault::corrupt, "the release's index lacks some of its files; tell the game's publisher");
  std::vector<std::string> paths(files_.size());
  parallel_for(files_.size(), [&](size_t i) {
    const Staged& staged = files_[i];
    paths[i] = staged.path;
    if (staged.size == 0) write(i, 0, {});
    if (staged.entry->step != Step::patch) staged.entry->stamp = give_mode(staged.path, staged.entry->mode);
  });
  os::sync_many(site_.staging(), paths);
  os::sync_folder(site_.staging());
}

}  // namespace sprout::downloader
