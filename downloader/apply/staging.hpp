#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "core/install/store_reader.hpp"
#include "downloader/apply/local_chunks.hpp"
#include "downloader/apply/site.hpp"
#include "downloader/plan/shelf.hpp"

namespace sprout::downloader {

// The new bytes of a surveyed list, written once into files that a rename or a patch then puts in place.
// As a Shelf it lacks the chunks that are nowhere on this machine.
class Staging final : public Shelf {
 public:
  // Keeps what an earlier run staged, as far as it verifies. `wanted` must outlive this.
  Staging(const Site& site, PlacedFiles& wanted, LocalChunks local, const StoreReader& store);

  // The space still needed, until the switch is done.
  uint64_t disk() const { return disk_; }
  // Copies what this machine has, and from then on also lacks what turned out not to be there.
  // `progress` is called on any thread with the bytes done and their total, and may throw.
  void copy_local(const std::function<void(uint64_t, uint64_t)>& progress);
  bool lacks_any() const;
  // Once nothing lacks: gives the files their modes, stamps their entries, and makes them durable.
  void seal();

  bool lacks(const Hash& hash) const override;
  void take(std::span<const CheckedChunk> chunks, uint64_t downloaded) override;
  bool has_base(ShortHash hash) const override { return local_.has(hash); }
  std::optional<Bytes> read_base(ShortHash hash) const override { return local_.read(hash); }

 private:
  struct Staged {
    PlacedEntry* entry;
    std::string path;
    uint64_t size = 0;
    bool named = false;  // durably
  };
  // One chunk's place in a staged file.
  struct Slot {
    const ChunkRef* chunk;
    uint64_t offset;
    size_t file;

    bool follows(const Slot& last) const { return file == last.file && offset == last.offset + last.chunk->size; }
  };

  std::vector<Slot> lay_out(size_t file);
  void resume(Staged& staged, std::vector<Slot>& slots);
  void copy_run(std::span<const Slot> run, std::mutex& mutex);
  void index_missing();
  size_t first_missing(const Hash& hash) const;
  void write(size_t file, uint64_t offset, ByteView bytes) const;
  void sync_in_steps(std::span<const size_t> files, uint64_t downloaded);

  const Site& site_;
  LocalChunks local_;
  const StoreReader& store_;
  std::vector<Staged> files_;
  std::vector<Slot> to_copy_;             // in the files' order
  std::vector<Slot> missing_;             // by hash
  std::vector<std::atomic<bool>> taken_;  // for each of those
  uint64_t disk_ = 0;
  std::mutex sync_mutex_;              // taken before `unsynced_mutex_`
  std::optional<Error> sync_failure_;  // a second sync may claim success for bytes that the first one lost
  std::mutex unsynced_mutex_;
  std::set<size_t> unsynced_;       // the files that downloads have gone to since the last sync
  uint64_t unsynced_download_ = 0;  // in bytes, until their sync has ended
};

}  // namespace sprout::downloader
