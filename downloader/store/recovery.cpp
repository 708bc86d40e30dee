#include "downloader/store/recovery.hpp"

#include "core/files.hpp"
#include "core/log/log.hpp"

namespace sprout::downloader {
namespace {

// The most that can have been unsynced when a sproutd ended: a few in a sync, and a few more waiting for the next.
constexpr uint32_t kSegmentsInDoubt = 8;

// If a sync of these bytes failed, the cache may still show them though no later sync would write them.
void write_again(const os::File& file, uint64_t from, uint64_t size) {
  Bytes bytes(static_cast<size_t>(std::min<uint64_t>(size - from, kSegmentSize)), '\0');
  bytes.resize(file.read_at(from, bytes));
  file.write_at(from, bytes);
}

void index_tail(Index& index, const std::string& store, uint32_t segment, uint64_t from, bool in_doubt) {
  const os::File file(segment_path(store, segment), os::Open::edit);
  const uint64_t size = file.info().size;
  Index::Change change{.lengths = {{segment, size}}};
  if (size > from) {
    if (in_doubt) write_again(file, from, size);
    file.sync();
    const os::Mapping mapping(file.native(), size, os::Access::read);
    for (std::optional<size_t> at = from; (at = next_intact_record(mapping.view(), *at));) {
      const Record record = record_at(mapping.view(), *at).value();
      change.added.push_back({{segment, static_cast<uint32_t>(*at)}, record.header.hash.head()});
      *at += record.length();
    }
  }
  index.apply(change);
}

Recovered recover(const std::string& store) {
  Index index(store);
  std::map<uint32_t, uint64_t> on_disk;
  for (const std::string& name : os::list(store)) {
    if (const auto segment = segment_number(name)) on_disk[*segment] = os::info(segment_path(store, *segment))->size;
  }
  Index::Change lost;
  for (const auto& [segment, length] : index.lengths()) {
    if (!on_disk.contains(segment) || on_disk[segment] < length) lost.dropped_segments.push_back(segment);
  }
  if (!lost.empty()) index.apply(lost);
  std::map<uint32_t, uint64_t> indexed = index.lengths();
  for (const auto& [segment, size] : on_disk) {
    if (indexed.contains(segment) && indexed[segment] >= size) continue;
    if (!indexed.contains(segment)) os::sync_folder(store);
    index_tail(index, store, segment, indexed[segment], on_disk.rbegin()->first - segment < kSegmentsInDoubt);
  }

  std::optional<ChunkTable> table = ChunkTable::open(store, os::Access::write);
  if (table && !table->is_retired() && table->seal() == index.generation())
    return {std::move(index), std::move(*table)};
  table.reset();
  table = ChunkTable::create(store, index.count(), [&](ChunkTable& fresh) {
    index.each([&](const Index::Row& row) {
      if (!on_disk.contains(row.place.segment))
        fail(Fault::corrupt, "the store's index names a segment that is not there");
      fresh.insert(row.head, row.place);
    });
  });
  return {std::move(index), std::move(*table)};
}

}  // namespace

Recovered recover_store(const std::string& store) {
  make_folders(store);
  try {
    return recover(store);
  } catch (const Error& error) {
    if (error.fault() != Fault::corrupt) throw;
    // SQLite does not say why it cannot open a file for writing. If no file can be, this names the cause.
    os::File::temporary(store).write_at(0, "?");
    log_error("{}; rebuilding it from the segments", error.what());
    Index::remove(store);
    return recover(store);
  }
}

}  // namespace sprout::downloader
