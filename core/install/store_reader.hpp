#pragma once

#include <list>

#include "core/format/chunk_table.hpp"
#include "core/format/tree.hpp"
#include "core/install/segment_maps.hpp"

namespace sprout {

// Reads the store while sproutd changes it, with no lock and no IPC. Bytes that rotted on disk read as absent.
// Thread-safe.
class StoreReader {
 public:
  struct Found {
    Place place;
    Record record;
    SegmentMaps::Pin pin;
  };

  StoreReader(const std::string& store, size_t mapped_segments) : store_(store), segments_(store, mapped_segments) {}

  // By the table alone, so a damaged chunk counts until a read finds it out.
  bool has(const Hash& hash) const { return has(hash.head(), ~uint64_t{0}); }
  bool has(ShortHash hash) const { return has(static_cast<uint64_t>(hash), kShortMask); }
  // An intact record.
  std::optional<Found> find(const Hash& hash) const;
  std::optional<Found> find(ShortHash hash) const;
  // The record at a place, not yet checked for damage.
  std::optional<Found> at(Place place) const;

  // Copies `out.size()` bytes from `offset` in the chunk. Returns false if it is not here.
  bool read(const ChunkRef& chunk, uint32_t offset, std::span<char> out) const;
  std::optional<Bytes> read(const ChunkRef& chunk) const;
  // Throws PageMissing for a page that is not here.
  PageLoader page_loader() const;
  // Passes over a page that is not here.
  PageLoader present_page_loader() const;
  // Opens the files afresh, for when they were deleted and made again behind sproutd's back.
  void reopen() const;
  void release_segments() const { segments_.release(); }

 private:
  static constexpr uint64_t kShortMask = (uint64_t{1} << 8 * kShortHashSize) - 1;

  class Lookup;

  const ChunkTable* table(const Lookup& lookup) const;
  void adopt_newest_table() const;
  void drop_retired_tables() const;
  bool has(uint64_t head, uint64_t mask) const;
  std::optional<Found> find(uint64_t head, uint64_t mask, ByteView prefix) const;

  std::string store_;
  mutable SegmentMaps segments_;
  mutable std::atomic<const ChunkTable*> table_ = nullptr;
  mutable std::atomic<uint64_t> removals_ = 0;
  mutable std::atomic<uint32_t> lookups_ = 0;  // under way
  mutable std::atomic<bool> holds_retired_ = false;
  mutable std::mutex mutex_;
  mutable std::list<ChunkTable> tables_;  // the last is `table_`
};

}  // namespace sprout
