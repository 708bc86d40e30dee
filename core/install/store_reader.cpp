#include "core/install/store_reader.hpp"

namespace sprout {

// While any lives, a thread may be inside a retired table. So the last one out lets go of those, and of their disk
// space.
class StoreReader::Lookup {
 public:
  explicit Lookup(const StoreReader& reader) : reader_(reader) { ++reader_.lookups_; }
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup() {
    if (--reader_.lookups_ == 0 && reader_.holds_retired_) [[unlikely]] {
      reader_.drop_retired_tables();
    }
  }

 private:
  const StoreReader& reader_;
};

void StoreReader::drop_retired_tables() const {
  const std::lock_guard lock(mutex_);
  if (lookups_ != 0) return;  // one that starts from here on finds only the last
  tables_.erase(tables_.begin(), std::prev(tables_.end()));
  holds_retired_ = false;
}

void StoreReader::adopt_newest_table() const {
  if (auto newest = ChunkTable::open(store_, os::Access::read); newest && !newest->is_retired()) {
    table_ = &tables_.emplace_back(std::move(*newest));
    holds_retired_ = tables_.size() > 1;
  }
}

void StoreReader::reopen() const {
  const std::lock_guard lock(mutex_);
  adopt_newest_table();
  segments_.release();
}

const ChunkTable* StoreReader::table(const Lookup& /*lookup*/) const {
  const ChunkTable* table = table_;
  if (table == nullptr || table->is_retired()) [[unlikely]] {
    const std::lock_guard lock(mutex_);
    if (table_ == table) adopt_newest_table();
    table = table_;
  }
  if (table != nullptr && table->removals() != removals_.load(std::memory_order_relaxed)) [[unlikely]] {
    removals_ = table->removals();
    segments_.release();
  }
  return table;
}

bool StoreReader::has(uint64_t head, uint64_t mask) const {
  const Lookup lookup(*this);
  const ChunkTable* chunks = table(lookup);
  return chunks != nullptr && chunks->find(head, mask, [](Place) { return true; });
}

std::optional<StoreReader::Found> StoreReader::at(Place place) const {
  SegmentMaps::Pin pin = segments_.pin(place.segment);
  std::optional<Record> record = record_at(pin.bytes(), place.offset);
  if (!record) [[unlikely]] {
    pin = {};
    pin = segments_.remap(place.segment);
    record = record_at(pin.bytes(), place.offset);
  }
  return record ? std::optional(Found{place, *record, std::move(pin)}) : std::nullopt;
}

std::optional<StoreReader::Found> StoreReader::find(uint64_t head, uint64_t mask, ByteView prefix) const {
  const Lookup lookup(*this);
  std::optional<Found> found;
  bool listed = true;
  // Compaction may move the chunk and remove its segment between the two steps, so a listed chunk gets a second look.
  for (int attempt = 0; attempt < 2 && listed; ++attempt) {
    listed = false;
    const ChunkTable* chunks = table(lookup);
    const auto accept = [&](Place place) {
      listed = true;
      found = at(place);
      return found && found->record.header.hash.view().starts_with(prefix) && found->record.is_intact();
    };
    if (chunks != nullptr && chunks->find(head, mask, accept)) return found;
  }
  return std::nullopt;
}

std::optional<StoreReader::Found> StoreReader::find(const Hash& hash) const {
  return find(hash.head(), ~uint64_t{0}, hash.view());
}

std::optional<StoreReader::Found> StoreReader::find(ShortHash hash) const {
  return find(static_cast<uint64_t>(hash), kShortMask, {reinterpret_cast<const char*>(&hash), kShortHashSize});
}

bool StoreReader::read(const ChunkRef& chunk, uint32_t offset, std::span<char> out) const {
  // Small sequential reads would otherwise check and decode the same chunk again and again.
  thread_local ChunkRef last;
  thread_local Bytes last_bytes;
  const bool whole = out.size() == chunk.size;
  if (whole || last != chunk || !has(chunk.hash)) {
    const std::optional<Found> found = find(chunk.hash);
    if (!found || found->record.header.size != chunk.size) return false;
    if (whole) return decode_chunk(found->record.stored, out);
    last = {};
    last_bytes.resize(chunk.size);
    if (!decode_chunk(found->record.stored, last_bytes)) return false;
    last = chunk;
  }
  last_bytes.copy(out.data(), out.size(), offset);
  return true;
}

std::optional<Bytes> StoreReader::read(const ChunkRef& chunk) const {
  Bytes bytes(chunk.size, '\0');
  return read(chunk, 0, bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

PageLoader StoreReader::page_loader() const {
  return [this](const LocatedChunk& page) {
    std::optional<Bytes> bytes = read(page.chunk);
    if (!bytes) throw PageMissing(page);
    return std::move(*bytes);
  };
}

PageLoader StoreReader::present_page_loader() const {
  return [this](const LocatedChunk& page) { return read(page.chunk).value_or(Bytes()); };
}

}  // namespace sprout
