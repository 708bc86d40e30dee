#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>

#include "core/install/store_reader.hpp"
#include "core/os/page_cache.hpp"
#include "downloader/plan/checked_chunk.hpp"
#include "downloader/store/recovery.hpp"
#include "downloader/store/unsynced.hpp"

namespace sprout::downloader {

// Decoding on every read is worth it only for a large chunk that is much smaller on disk.
inline bool stays_compressed(const LocatedChunk& located) {
  return located.chunk.size > 16'384 && located.location.wire_size < located.chunk.size / 4 * 3;
}

// The writer of the player's verified chunks. A chunk is readable by games as soon as it is put, and durable soon
// after. Thread-safe.
class Store {
 public:
  explicit Store(std::string folder, uint64_t cache_share = os::CacheShare::usual());
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  // Syncs, and seals the table so that the next start need not rebuild it.
  ~Store();

  const StoreReader& reader() const { return reader_; }

  // A hint that records of about this size are coming, and that the disk has room for them. It holds while the result
  // does.
  [[nodiscard]] std::shared_ptr<void> expect(uint64_t size);
  // Keeps chunks that cost `downloaded` bytes, in place of any damaged copies. Returns the size of those that are new.
  uint64_t put(std::span<const CheckedChunk> chunks, uint64_t downloaded);
  // Whether an intact copy is here. Forgets a damaged one, so that has() stops counting it.
  bool check(const Hash& hash);
  // Makes all that was put durable.
  void sync();
  // While this says so, syncs have a low disk priority. Call it before the first put.
  void make_way_while(std::function<bool()> in_play) { in_play_ = std::move(in_play); }
  // After a failed sync nothing more is written; only a new Store finds out what is on the disk.
  bool has_failed();
  // Has the next Store make its table afresh. A failed sync of the whole volume may have lost some of this one.
  void doubt_table() { table_in_doubt_ = true; }

  struct Held {
    uint64_t head;  // Hash::head
    Place place;
    uint32_t length;  // up to the next record that is in use
  };
  struct Segment {
    uint32_t number;
    uint64_t size;
    std::vector<Held> chunks;
  };
  // What is here, oldest first, without reading any of it.
  std::vector<Segment> inventory();
  void forget(const Held& chunk);
  // Copies the chunks that `keep` accepts to the newest segment, and removes this one. Readers miss none of them.
  void rewrite(uint32_t segment, const std::function<bool(uint64_t head)>& keep);

 private:
  using Lock = std::unique_lock<std::mutex>;
  enum class Extent { segments, all };

  bool check_locked(const Hash& hash);
  Place append(ByteView records);
  void add(std::span<const CheckedChunk* const> chunks, ByteView records);
  bool is_sync_due() const;
  void keep_up(uint64_t downloaded);
  void sync(Lock& lock, Extent extent);
  void open_segment();
  void close_segment();
  void erase(uint64_t head, Place place);
  void begin_change();
  void grow_table();
  void sync_in_background(const std::stop_token& stop);

  std::string folder_;
  StoreReader reader_;
  std::mutex sync_mutex_;  // guards the index; taken before `mutex_`
  std::mutex mutex_;
  Recovered parts_;
  uint32_t segment_ = 0;  // the newest
  uint64_t segment_size_ = kSegmentSize;
  uint64_t expected_size_ = 0;
  std::shared_ptr<os::File> segment_file_;
  std::vector<std::shared_ptr<os::File>> unsynced_;
  os::CacheShare cache_share_;
  std::vector<uint32_t> to_forget_;  // full segments, which leave the page cache after the next sync
  Unsynced unsynced_download_;       // until their sync has ended
  uint64_t unsynced_size_ = 0;       // on the disk, until their sync has begun
  Index::Change pending_;
  bool folder_changed_ = false;
  bool syncing_ = false;
  std::optional<Error> sync_failure_;
  std::atomic<bool> table_in_doubt_ = false;
  std::function<bool()> in_play_;
  std::condition_variable_any changed_;
  std::jthread syncer_;
};

}  // namespace sprout::downloader
