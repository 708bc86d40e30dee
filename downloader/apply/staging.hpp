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
  // Makes the new folders and copies what this machine has, but for small files that also await a download.
  // `progress` is called on any thread with the bytes done and their total, and may throw.
  void copy_local(const std::function<void(uint64_t, uint64_t)>& progress);
  // Between downloads: from now on it also lacks what turned out not to be on this machine. Returns whether any did.
  bool admit_failed_copies();
  bool lacks_any() const;
  // Once nothing lacks: gives the files their modes, stamps their entries, and makes them durable.
  void seal();

  bool lacks(const Hash& hash) const override;
  void take(std::span<const CheckedChunk> chunks, uint64_t downloaded) override;
  bool has_base(ShortHash hash) const override { return local_.has(hash); }
  bool append_bases(std::span<const ShortHash> hashes, Bytes& bases) const override {
    return local_.append_bases(hashes, bases);
  }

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

  // A small file's copies wait for its downloads, so that the disk gets it whole, in one request.
  struct Waiting {
    std::vector<Slot> copies;
    std::atomic<size_t> downloads = 0;  // of slots, still to come
  };

  uint64_t lay_out(size_t file, const PlacedEntry& entry);
  void resume(size_t file, uint64_t size, size_t first_slot, LocalChunks::Source source);
  static std::vector<std::span<const Slot>> runs_of(std::span<const Slot> slots);
  void choose_waiting();
  void copy_run(std::span<const Slot> run);
  void write_download(std::span<const size_t> run, ByteView bytes);
  void index_missing();
  size_t bucket_of(uint32_t head) const { return uint64_t{head} * (buckets_.size() - 1) >> 32; }
  size_t first_missing(const Hash& hash) const;
  os::File open(size_t file) const;
  void write(size_t file, uint64_t offset, ByteView bytes);
  void finish_file(size_t file);

  const Site& site_;
  Journal& wanted_;
  LocalChunks local_;
  const StoreReader& store_;
  std::vector<Slot> to_copy_;                    // in the files' order
  std::vector<Slot> missing_;                    // by hash
  std::vector<std::atomic<bool>> taken_;         // for each of those
  std::vector<uint32_t> buckets_;                // where each equal share of the heads starts in them
  std::unordered_map<size_t, Waiting> waiting_;  // by file
  std::mutex failing_;
  std::vector<Slot> failed_copies_;
  uint64_t disk_ = 0;
  StagedSyncs syncs_;
};

}  // namespace sprout::downloader
