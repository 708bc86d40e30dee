#include "downloader/apply/staging.hpp"

#include <algorithm>
#include <numeric>

#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/os/page_cache.hpp"
#include "core/parallel.hpp"
#include "downloader/apply/staged_folders.hpp"

namespace sprout::downloader {
namespace {

constexpr uint64_t kBlockSize = 4096;
constexpr uint64_t kRunSize = 800'000;  // copied in one write
// For the state, the index and the logs. A switch that ran out of room would leave neither release playable.
constexpr uint64_t kRoomToSwitch = 200'000;
constexpr size_t kWorthARequest = 12'000;  // smaller writes wait for a sync, which sends neighbours together
constexpr uint64_t kLargestWaiting = 2'000'000;
constexpr size_t kSlotsToABucket = 4;
constexpr uint32_t kOwnerEdits = 0600;

uint64_t in_blocks(uint64_t size) { return (size + kBlockSize - 1) / kBlockSize * kBlockSize; }

// About what an entry takes in the journal, in the record, and while that is put together.
uint64_t record_size(const PlacedEntry& entry) {
  return 40 + entry.path.size() + entry.link_target.size() + entry.chunks.bytes.size();
}

uint32_t head_of(const Hash& hash) { return static_cast<uint32_t>(hash.head()); }

}  // namespace

Staging::Staging(const Site& site, Journal& wanted, LocalChunks local, const StoreReader& store)
    : site_(site),
      wanted_(wanted),
      local_(std::move(local)),
      store_(store),
      disk_(kRoomToSwitch),
      syncs_(site, wanted) {
  const std::vector<bool> earlier = keep_useful(site, wanted);
  const LocalChunks::Source source = local_.add_source([this](size_t file) { return wanted_.staged(site_, file); });
  uint64_t slots = 0;
  for (size_t i = 0; i < wanted.size(); ++i) slots += is_staged(wanted, i) ? wanted.files()[i].chunks.count : 0;
  missing_.reserve(slots);
  for (size_t i = 0; i < wanted.size(); ++i) {
    const PlacedEntry entry = wanted[i];
    disk_ += 3 * record_size(entry);
    if (entry.step < Step::add) continue;
    const size_t first_slot = missing_.size();
    const uint64_t size = lay_out(i, entry);
    disk_ += entry.kind == os::FileKind::file ? in_blocks(size) : kBlockSize;
    if (entry.step == Step::patch) disk_ += entry.chunks.size - std::min(entry.chunks.size, entry.stamp.size);
    if (earlier[i] && entry.kind == os::FileKind::file) resume(i, size, first_slot, source);
  }
  local_.sort();
  std::erase_if(missing_, [&](const Slot& slot) {
    const Hash hash = slot.chunk().hash;
    const bool here = store_.has(hash) || local_.has(short_hash(hash));
    if (here) to_copy_.push_back(slot);
    return here;
  });
  missing_.shrink_to_fit();
  index_missing();
}

// Returns the staged file's size.
uint64_t Staging::lay_out(size_t file, const PlacedEntry& entry) {
  auto range = entry.patched.begin();
  uint64_t offset = 0;
  uint64_t size = 0;
  entry.chunks.each([&](const ChunkRef& chunk, const char* hash) {
    while (range != entry.patched.end() && range->end <= offset) ++range;
    if (entry.step != Step::patch || (range != entry.patched.end() && range->begin <= offset)) {
      missing_.push_back({hash, head_of(chunk.hash), static_cast<uint32_t>(file), size, chunk.size});
      size += chunk.size;
    }
    offset += chunk.size;
  });
  return size;
}

// Drops the slots that are filled already, which then serve as a source for other slots of the same chunk.
void Staging::resume(size_t file, uint64_t size, size_t first_slot, LocalChunks::Source source) {
  const std::string path = wanted_.staged(site_, file);
  os::set_mode(path, wanted_.files().head(file).mode | kOwnerEdits);
  const os::File staged(path, os::Open::edit);
  if (staged.info().size > size) staged.resize(size);
  os::forget_cached(staged);
  Bytes bytes;
  const auto is_filled = [&](const Slot& slot) {
    const ChunkRef chunk = slot.chunk();
    bytes.resize(chunk.size);
    const bool filled = staged.read_at(slot.offset, bytes) == bytes.size() && sha256(bytes) == chunk.hash;
    if (filled) local_.add(source, file, slot.offset, chunk);
    disk_ -= filled ? chunk.size : 0;
    return filled;
  };
  missing_.erase(std::remove_if(missing_.begin() + static_cast<ptrdiff_t>(first_slot), missing_.end(), is_filled),
                 missing_.end());
}

void Staging::index_missing() {
  std::ranges::sort(missing_, [](const Slot& a, const Slot& b) {
    if (a.head != b.head) return a.head < b.head;
    return std::tuple(a.hash_view(), a.file, a.end()) < std::tuple(b.hash_view(), b.file, b.end());
  });
  taken_ = std::vector<std::atomic<bool>>(missing_.size());
  buckets_.assign(missing_.size() / kSlotsToABucket + 2, 0);
  for (const Slot& slot : missing_) ++buckets_[bucket_of(slot.head) + 1];
  std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
}

std::vector<std::span<const Staging::Slot>> Staging::runs_of(std::span<const Slot> slots) {
  std::vector<std::span<const Slot>> runs;
  for (size_t first = 0, i = 0; i < slots.size(); ++i) {
    const bool goes_on = i + 1 < slots.size() && slots[i + 1].follows(slots[i]);
    if (goes_on && slots[i].end() - slots[first].offset < kRunSize) continue;
    runs.push_back(slots.subspan(first, i + 1 - first));
    first = i + 1;
  }
  return runs;
}

void Staging::choose_waiting() {
  for (const Slot& slot : missing_) {
    const std::span<const Slot> copies(std::ranges::lower_bound(to_copy_, slot.file, {}, &Slot::file),
                                       std::ranges::upper_bound(to_copy_, slot.file, {}, &Slot::file));
    if (copies.empty() || copies.back().end() > kLargestWaiting) continue;
    Waiting& waiting = waiting_[slot.file];
    if (waiting.downloads++ == 0) waiting.copies.assign(copies.begin(), copies.end());
  }
}

void Staging::copy_local(const std::function<void(uint64_t, uint64_t)>& progress) {
  for (size_t i = 0; i < wanted_.size(); ++i) {
    if (wanted_.kind(i) != os::FileKind::folder || !is_staged(wanted_, i)) continue;
    os::make_folder(wanted_.staged(site_, i));
    syncs_.written({&i, 1}, 0);
  }
  choose_waiting();
  const std::vector<Slot> slots = std::exchange(to_copy_, {});
  std::vector<std::span<const Slot>> runs = runs_of(slots);
  std::erase_if(runs, [&](std::span<const Slot> run) { return waiting_.contains(run.front().file); });
  const auto size_of = [](std::span<const Slot> run) { return run.back().end() - run.front().offset; };
  const uint64_t total = std::transform_reduce(runs.begin(), runs.end(), uint64_t{0}, std::plus(), size_of);
  std::atomic<uint64_t> done = 0;
  parallel_in_runs(runs.size(), [&](size_t i) {
    copy_run(runs[i]);
    progress(done += size_of(runs[i]), total);
  });
}

void Staging::copy_run(std::span<const Slot> run) {
  thread_local Bytes bytes(kRunSize + kMaxChunkSize, '\0');
  const auto room_for = [&](const Slot& slot) {
    return std::span(bytes).subspan(static_cast<size_t>(slot.offset - run.front().offset), slot.size);
  };
  std::vector<Slot> in_files;
  std::vector<LocalChunks::Wanted> wanted;
  for (const Slot& slot : run) {
    if (store_.read(slot.chunk(), 0, room_for(slot))) continue;
    in_files.push_back(slot);
    wanted.push_back({slot.chunk().hash, room_for(slot)});
  }
  for (const size_t i : local_.read(wanted)) {
    const std::lock_guard lock(failing_);
    failed_copies_.push_back(in_files[i]);
  }
  write(run.front().file, run.front().offset,
        {bytes.data(), static_cast<size_t>(run.back().end() - run.front().offset)});
}

bool Staging::admit_failed_copies() {
  if (failed_copies_.empty()) return false;
  for (size_t i = 0; i < missing_.size(); ++i) {
    if (!taken_[i]) failed_copies_.push_back(missing_[i]);
  }
  missing_ = std::exchange(failed_copies_, {});
  index_missing();
  return true;
}

os::File Staging::open(size_t file) const {
  return {wanted_.staged(site_, file), os::Open::edit_or_create, wanted_.files().head(file).mode | kOwnerEdits};
}

void Staging::write(size_t file, uint64_t offset, ByteView bytes) {
  const os::File out = open(file);
  out.write_at(offset, bytes);
  syncs_.changed(file, bytes.size());
  if (bytes.size() >= kWorthARequest && !waiting_.contains(file)) out.start_sync();
}

void Staging::write_download(std::span<const size_t> run, ByteView bytes) {
  const Slot& first = missing_[run.front()];
  write(first.file, first.offset, bytes);
  const auto fresh =
      static_cast<size_t>(std::ranges::count_if(run, [&](size_t i) { return !taken_[i].exchange(true); }));
  const auto waiting = waiting_.find(first.file);
  if (fresh == 0 || waiting == waiting_.end() || waiting->second.downloads.fetch_sub(fresh) != fresh) return;
  for (const std::span<const Slot> copies : runs_of(waiting->second.copies)) copy_run(copies);
  open(first.file).start_sync();
}

size_t Staging::first_missing(const Hash& hash) const {
  const uint32_t head = head_of(hash);
  const size_t bucket = bucket_of(head);
  const auto found = std::partition_point(
      missing_.begin() + buckets_[bucket], missing_.begin() + buckets_[bucket + 1],
      [&](const Slot& slot) { return slot.head != head ? slot.head < head : slot.hash_view() < hash.view(); });
  const bool is_it = found != missing_.end() && found->head == head && found->hash_view() == hash.view();
  return is_it ? static_cast<size_t>(found - missing_.begin()) : missing_.size();
}

bool Staging::lacks(const Hash& hash) const {
  const size_t first = first_missing(hash);
  return first < missing_.size() && !taken_[first];
}

bool Staging::lacks_any() const {
  return !failed_copies_.empty() || std::ranges::any_of(taken_, [](const std::atomic<bool>& taken) { return !taken; });
}

void Staging::take(std::span<const CheckedChunk> chunks, uint64_t downloaded) {
  std::vector<size_t> run;  // of missing slots that follow each other
  thread_local Bytes bytes;
  bytes.clear();
  const auto write_run = [&] {
    if (!run.empty()) write_download(std::exchange(run, {}), bytes);
    bytes.clear();
  };
  std::vector<size_t> files;
  for (const CheckedChunk& each : chunks) {
    const size_t first = first_missing(each.chunk.hash);
    for (size_t i = first; i < missing_.size() && missing_[i].hash_view() == each.chunk.hash.view(); ++i) {
      if (missing_[i].size != each.bytes.size()) fail(Fault::corrupt, "the release gives one chunk two sizes");
      if (taken_[i]) continue;
      if (!run.empty() && (!missing_[i].follows(missing_[run.back()]) || bytes.size() >= kRunSize)) write_run();
      run.push_back(i);
      bytes += each.bytes;
    }
    // A resume copies the chunk's other places from this one.
    if (first < missing_.size()) files.push_back(missing_[first].file);
  }
  write_run();
  syncs_.written(files, downloaded);
}

void Staging::finish_file(size_t file) {
  const PlacedEntry entry = wanted_[file];
  if (entry.step == Step::patch ? entry.patched.empty() : entry.chunks.size == 0) write(file, 0, {});
  if (entry.step == Step::patch) return;
  wanted_.set_stamp(file, give_mode(wanted_.staged(site_, file), entry.mode, [&] { syncs_.changed(file); }));
}

void Staging::seal() {
  syncs_.end();
  if (lacks_any()) fail(Fault::corrupt, "the release's index lacks some of its files; tell the game's publisher");
  parallel_over_files(wanted_.size(), [&](size_t i) {
    if (wanted_.kind(i) == os::FileKind::file && is_staged(wanted_, i)) finish_file(i);
  });
  check_names_differ(site_, wanted_);
  const auto staged = [&](size_t i) {
    return is_staged(wanted_, i) && !syncs_.is_durable(i) ? wanted_.staged(site_, i) : "";
  };
  sync_each(site_.staging(), wanted_.size(), staged);
  os::sync_folder(site_.staging());
}

}  // namespace sprout::downloader
