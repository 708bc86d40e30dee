#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <future>

#include "core/format/chunk.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// Several are in memory on their way to a bucket, and a default boot set fits one.
inline constexpr size_t kFullPackSize = 32'000'000;

// Where a chunk lies before its pack has a name.
struct Slot {
  uint32_t pack = 0;
  uint32_t offset = 0;
  uint32_t wire_size = 0;
};

// Lays wire bytes end to end in packs, and finishes full ones while the next is filled. For one thread at a time.
class PackWriter {
 public:
  explicit PackWriter(Repo& repo);
  ~PackWriter();

  Slot add(ByteView wire);
  // Ends the open pack.
  void close_pack();
  // The same, and returns once all are durable.
  void flush();
  // For a slot whose pack is closed.
  Location locate(const Slot& slot) const { return {names_.at(slot.pack), slot.offset, slot.wire_size}; }
  // Adds a pack that is whole already.
  void add_pack(ByteView pack);
  // `watch` is shown each pack that is stored from now on, on any thread.
  void show_packs(std::function<void(const PackId&, ByteView)> watch) { watch_ = std::move(watch); }
  // Of the flushed packs that the repo did not have.
  uint64_t bytes_written() const { return bytes_written_; }

 private:
  class OpenPack;
  void wait_for_all_but(size_t count);

  Repo& repo_;
  std::function<void(const PackId&, ByteView)> watch_;
  std::unique_ptr<OpenPack> open_;
  std::vector<PackId> names_;
  std::atomic<uint64_t> bytes_written_ = 0;
  std::deque<std::future<void>> finishing_;  // last, as its end waits for the writes that use the others
};

}  // namespace sprout::ops
