#include "server_tools/publish/cut_files.hpp"

#include <future>
#include <map>
#include <mutex>

#include "core/codec/chunker.hpp"
#include "core/codec/fixed_cuts.hpp"
#include "core/crypto/sha256_each.hpp"
#include "core/os/nearby_paths.hpp"
#include "core/os/page_cache.hpp"
#include "core/progress.hpp"
#include "core/sort_by.hpp"
#include "server_tools/publish/batches.hpp"
#include "server_tools/publish/dictionary.hpp"
#include "server_tools/publish/programs.hpp"

// A large file is cut in sections on several cores, each as if a chunk began at its start. The true cuts fall in step
// with a section's own after a chunk or two, and only those are made again, so the result is that of a single pass.
namespace sprout::ops {
namespace {

// A multiple of the largest chunk, so that sections of zeros are in step from the start.
constexpr uint64_t kSectionSize = 128 * kLargestChunk;
constexpr uint64_t kEncodedSectionSize = 32 * kLargestChunk;  // many wait in memory for the disk
constexpr uint64_t kReadSize = 16 * kLargestChunk;
// The rest are compressed later, from a second read. For large files that costs no more than the spool does, but those
// of a small game are compressed meanwhile, as its dictionary takes a core.
constexpr uint64_t kMostSmallSpooled = 2'000'000'000;
constexpr uint64_t kMostLargeSpooled = 100'000'000;
constexpr uint64_t kSmallestShare = 4;  // of the boot set's room, that is read in one round

// What becomes of an entry's wire bytes.
enum class Wire : uint8_t { made_later, spooled, packed };

struct Section {
  size_t entry = 0;
  Range range;
};

struct Cut {
  ChunkRef chunk;
  FilePlace place;
  Bytes wire;  // unless it is made later
};

// Hashes chunks a buffer at a time, from one file or many, as several together take less time than each alone.
class CutList {
 public:
  // To read into. It stays as it is until the next call.
  std::span<char> room(size_t size) {
    thread_local Bytes buffer(kReadSize + kLargestChunk, '\0');
    if (used_ + size > buffer.size()) hash_waiting();
    return std::span(buffer).subspan(std::exchange(used_, used_ + size), size);
  }

  // `chunk` lies in the latest room.
  void add(size_t entry, uint64_t offset, ByteView chunk, Bytes wire) {
    cuts_.push_back({{{}, static_cast<uint32_t>(chunk.size())}, {entry, offset, checksum(chunk)}, std::move(wire)});
    waiting_.push_back(chunk);
  }

  std::vector<Cut> finish() {
    hash_waiting();
    return std::move(cuts_);
  }

 private:
  void hash_waiting() {
    size_t next = cuts_.size() - waiting_.size();
    for (const Hash& hash : sha256_each(waiting_)) cuts_[next++].chunk.hash = hash;
    waiting_.clear();
    used_ = 0;
  }

  std::vector<Cut> cuts_;
  std::vector<ByteView> waiting_;
  size_t used_ = 0;
};

std::vector<size_t> files_of(const Build& build) {
  std::vector<size_t> files;
  for (size_t i = 0; i < build.entries.size(); ++i) {
    if (build.entries[i].kind == os::FileKind::file) files.push_back(i);
  }
  return files;
}

uint64_t size_of(const Build& build) {
  uint64_t size = 0;
  for (const size_t i : files_of(build)) size += build.sources[i].info.size;
  return size;
}

class FileCutter {
 public:
  // `packer` is needed only if some entry is packed. `wires` may change between calls.
  FileCutter(Build& build, ChunkTable& table, const SigningKey& key, std::span<const Wire> wires, ChunkPacker* packer)
      : build_(build), table_(table), key_(key), wires_(wires), packer_(packer) {}

  // In the order given. Returns the wire size of the new chunks that were compressed.
  uint64_t cut_entries(std::span<const size_t> entries) {
    std::vector<Section> sections;
    for (const size_t i : entries) {
      build_.entries[i].levels.resize(1);
      const uint64_t size = build_.sources[i].info.size;
      const uint64_t step = section_size(i);
      for (uint64_t at = 0; at < size; at += step) sections.push_back({i, {at, std::min(size, at + step)}});
    }
    pipeline_in_batches(
        sections, [](const Section& section) { return section.range.size(); },
        [&](std::span<const Section> batch) { return cut(batch); },
        [&](std::span<const Section> batch, const std::vector<Cut>& cuts) {
          std::span<const Cut> rest = cuts;
          uint64_t size = 0;
          for (const Section& section : batch) {
            join(section, rest);
            size += section.range.size();
          }
          progress_.advance(size);
        },
        core_count() * (is_too_large_to_cache_ ? 2 : 1));  // half of them then wait for the disk
    return std::exchange(wire_size_, 0);
  }

 private:
  uint64_t section_size(size_t entry) const {
    return wires_[entry] == Wire::made_later ? kSectionSize : kEncodedSectionSize;
  }

  // The chunks that start in each section, if one starts where it does.
  std::vector<Cut> cut(std::span<const Section> sections) const {
    const os::NearbyPaths nearby;
    CutList cuts;
    for (const Section& section : sections) cut(section, cuts);
    return cuts.finish();
  }

  // Takes a file's sections in order. Each takes its own cuts off the front.
  void join(const Section& section, std::span<const Cut>& cuts) {
    const auto starts_before = [&](uint64_t offset) {
      return !cuts.empty() && cuts.front().place.entry == section.entry && cuts.front().place.offset < offset;
    };
    if (section.range.begin == 0) reached_ = 0;
    while (true) {
      while (starts_before(std::min(reached_, section.range.end))) cuts = cuts.subspan(1);
      if (reached_ >= section.range.end) break;
      const Section again{section.entry, {reached_, reached_ + 1}};
      append(starts_before(again.range.end) ? cuts.front() : cut({&again, 1}).front());
    }
    const std::scoped_lock lock(mutex_);
    if (section.range.end == build_.sources[section.entry].info.size) fixed_.erase(section.entry);
  }

  void cut(const Section& section, CutList& cuts) const {
    const os::File file(build_.path_of(section.entry), os::Open::read);
    const uint64_t file_size = build_.sources[section.entry].info.size;
    std::shared_ptr<const FixedCuts> fixed;
    for (uint64_t offset = section.range.begin; offset < section.range.end;) {
      const uint64_t stop = std::min(section.range.end, offset + kReadSize);
      const std::span<char> room = cuts.room(static_cast<size_t>(std::min(file_size, stop + kLargestChunk) - offset));
      if (file.read_at(offset, room) != room.size()) build_.fail_changed(section.entry);
      ByteView rest(room.data(), room.size());
      if (offset == 0) inspect_head(section.entry, rest);
      if (!fixed) fixed = fixed_cuts(section.entry, file, rest);
      while (offset < stop) {
        const ByteView chunk = rest.substr(0, fixed->chunk_size_at(offset, rest));
        cuts.add(section.entry, offset, chunk,
                 wires_[section.entry] == Wire::made_later ? Bytes() : table_.encode(section.entry, chunk));
        rest.remove_prefix(chunk.size());
        offset += chunk.size();
      }
    }
    if (is_too_large_to_cache_) os::forget_cached(file, section.range);
  }

  // An archive's directory is read once, however many sections it has. `at_hand` is some of the file, or all.
  std::shared_ptr<const FixedCuts> fixed_cuts(size_t entry, const os::File& file, ByteView at_hand) const {
    const uint64_t file_size = build_.sources[entry].info.size;
    if (file_size == at_hand.size()) return std::make_shared<const FixedCuts>(at_hand);
    if (file_size <= section_size(entry)) return std::make_shared<const FixedCuts>(file, file_size);
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const FixedCuts>& cuts = fixed_[entry];
    if (!cuts) cuts = std::make_shared<const FixedCuts>(file, file_size);
    return cuts;
  }

  void inspect_head(size_t entry, ByteView head) const {
    build_.sources[entry].program = starts_like_program(head);
    if (key_.is_in(head.substr(0, kLargestChunk))) {
      fail(Fault::invalid, "{} holds the signing key, which players must never get; remove it from the build",
           build_.path_of(entry));
    }
  }

  void append(const Cut& cut) {
    build_.entries[cut.place.entry].levels[0].chunks.push_back(cut.chunk);
    reached_ += cut.chunk.size;
    Chunk* fresh = table_.add(cut.chunk, cut.place);
    if (fresh == nullptr || fresh->wire_size > 0 || cut.wire.empty()) return;
    wire_size_ += cut.wire.size();
    fresh->just_packed = wires_[cut.place.entry] == Wire::packed;
    fresh->just_packed ? packer_->add(*fresh, cut.wire) : table_.spool(*fresh, cut.wire);
  }

  Build& build_;
  ChunkTable& table_;
  const SigningKey& key_;
  std::span<const Wire> wires_;  // for each entry
  ChunkPacker* packer_;
  uint64_t build_size_ = size_of(build_);
  Progress progress_{"Reading", build_size_};
  // Then each page would be gone before a second read, and making room for it takes longer than reading it.
  bool is_too_large_to_cache_ = build_size_ > os::memory_size() / 2;
  uint64_t reached_ = 0;
  uint64_t wire_size_ = 0;
  mutable std::mutex mutex_;
  mutable std::map<size_t, std::shared_ptr<const FixedCuts>> fixed_;  // of the large files that are being cut
};

std::vector<size_t> in_fill_order(const Build& build, std::span<const size_t> entries) {
  std::vector<size_t> sorted(entries.begin(), entries.end());
  std::ranges::sort(sorted);
  sort_by(sorted, [&](size_t i) { return std::tie(build.entries[i].priority, build.entries[i].tags); });
  return sorted;
}

// Takes files of about this size off the front.
std::span<const size_t> take_files(const Build& build, std::span<const size_t>& files, uint64_t size) {
  size_t count = 0;
  for (uint64_t taken = 0; count < files.size() && taken < size; ++count)
    taken += build.sources[files[count]].info.size;
  return std::exchange(files, files.subspan(count)).first(count);
}

}  // namespace

void cut_files(Build& build, ChunkTable& table, const SigningKey& key) {
  const std::vector<Wire> wires(build.entries.size());
  FileCutter(build, table, key, wires, nullptr).cut_entries(files_of(build));
}

void cut_and_compress(Build& build, ChunkTable& table, const SigningKey& key, const Bulk& bulk, PackWriter& packs) {
  std::vector<Wire> wires(build.entries.size());
  for (const size_t i : bulk.small) wires[i] = Wire::packed;
  std::vector<size_t> small;
  std::vector<size_t> large;
  uint64_t small_size = 0;
  uint64_t large_size = 0;
  for (const size_t i : files_of(build)) {
    if (wires[i] == Wire::packed) continue;
    const bool is_small = takes_dictionary(build, i);
    (is_small ? small : large).push_back(i);
    const uint64_t size = build.sources[i].info.size;
    if (bulk.is_large(i)) {
      wires[i] = Wire::packed;
    } else if (is_small ? (small_size += size) <= kMostSmallSpooled : (large_size += size) <= kMostLargeSpooled) {
      wires[i] = Wire::spooled;
    }
  }

  auto training = std::async(std::launch::async, [&] { return train_first_dictionary(build, table.effort()); });
  ChunkPacker packer(packs);
  FileCutter cutter(build, table, key, wires, &packer);
  cutter.cut_entries(in_fill_order(build, large));
  packer.finish();
  list_dictionary(table, training.get());
  // Only compressing tells how many of the small files fill the boot set.
  std::span<const size_t> rest = bulk.small;
  for (uint64_t spent = cutter.cut_entries(small); spent < bulk.room && !rest.empty();) {
    const std::span<const size_t> round =
        take_files(build, rest, std::max(bulk.room - spent, bulk.room / kSmallestShare));
    for (const size_t i : round) wires[i] = Wire::spooled;
    spent += cutter.cut_entries(in_fill_order(build, round));
  }
  cutter.cut_entries(in_fill_order(build, rest));
  packer.finish();
}

}  // namespace sprout::ops
