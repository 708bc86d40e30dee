#pragma once

#include <atomic>
#include <mutex>

#include "core/install/store_reader.hpp"
#include "downloader/apply/local_chunks.hpp"
#include "downloader/apply/staged_syncs.hpp"
#include "downloader/plan/shelf.hpp"

namespace sprout::downloader {

// The new bytes of a surveyed list, written once into files that a rename or a patch then puts in place.
// As a Shelf it lacks the chunks that are nowhere on this machine.
class Staging final : public Shelf {
 public:
  // Keeps what an earlier run staged, as far as it verifies. `wanted` must outlive this.
  Staging(const Site& site, Journal& wanted, LocalChunks local, const StoreReader& store);

  // The space still needed, until the switch is done.
  uint64_t disk() const { return disk_; }
  // Makes the new folders and copies what this machine has. From then on it also lacks what turned out not to be there.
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
  // One chunk's place in a staged file. Kept small, as there may be millions.
  struct Slot {
    const char* hash;  // in the list
    uint32_t head;     // of the hash, which spares a search most visits to the list
    uint32_t file;
    uint64_t offset : 40;
    uint64_t size : 24;

    ChunkRef chunk() const { return {Hash::from(hash_view()), static_cast<uint32_t>(size)}; }
    ByteView hash_view() const { return {hash, sizeof(Hash)}; }
    uint64_t end() const { return uint64_t{offset} + uint64_t{size}; }
    bool follows(const Slot& last) const { return file == last.file && offset == last.end(); }
  };

  uint64_t lay_out(size_t file, const PlacedEntry& entry);
  void resume(size_t file, uint64_t size, size_t first_slot, LocalChunks::Source source);
  void copy_run(std::span<const Slot> run, std::mutex& mutex);
  void index_missing();
  size_t bucket_of(uint32_t head) const { return uint64_t{head} * (buckets_.size() - 1) >> 32; }
  size_t first_missing(const Hash& hash) const;
  void write(size_t file, uint64_t offset, ByteView bytes) const;

  const Site& site_;
  Journal& wanted_;
  LocalChunks local_;
  const StoreReader& store_;
  std::vector<Slot> to_copy_;             // in the files' order
  std::vector<Slot> missing_;             // by hash
  std::vector<std::atomic<bool>> taken_;  // for each of those
  std::vector<uint32_t> buckets_;         // where each equal share of the heads starts in them
  uint64_t disk_ = 0;
  StagedSyncs syncs_;
};

}  // namespace sprout::downloader
