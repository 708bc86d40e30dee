#include "core/format/chunk_table.hpp"

#include <algorithm>
#include <bit>

#include "core/path.hpp"

namespace sprout {
namespace {

constexpr uint64_t kMagic = 0x01'65'6c'62'61'54'70'53;  // "SpTable" and the format's version
constexpr std::string_view kPrefix = "table-";
constexpr uint64_t kMinCapacity = 4096;

// Oldest first. Generations have names of their own, since Windows cannot replace a mapped file.
std::vector<std::string> generations(const std::string& store) {
  std::vector<std::string> names = os::list(store);
  std::erase_if(names, [](const std::string& name) { return !name.starts_with(kPrefix); });
  std::ranges::sort(names);
  return names;
}

// Real blocks, as a write to a mapped hole kills the process when the disk is full.
void write_zeros(const os::File& file, uint64_t size) {
  const Bytes zeros(1 << 16, '\0');
  for (uint64_t done = 0; done < size; done += zeros.size()) {
    file.write_at(done, ByteView(zeros).substr(0, static_cast<size_t>(std::min<uint64_t>(zeros.size(), size - done))));
  }
}

}  // namespace

ChunkTable::ChunkTable(os::File file, uint64_t size, os::Access access)
    : file_(std::move(file)),
      mapping_(file_.native(), size, access),
      header_(reinterpret_cast<Header*>(mapping_.data())),
      slots_(reinterpret_cast<Slot*>(header_ + 1)),
      last_((size - sizeof(Header)) / sizeof(Slot) - 1) {}

std::optional<ChunkTable> ChunkTable::open(const std::string& store, os::Access access) {
  const std::vector<std::string> names = generations(store);
  if (names.empty()) return std::nullopt;
  auto file =
      os::File::open_if_exists(join(store, names.back()), access == os::Access::read ? os::Open::read : os::Open::edit);
  const uint64_t size = file ? file->info().size : 0;
  if (size < sizeof(Header) + kMinCapacity * sizeof(Slot)) return std::nullopt;
  ChunkTable table(std::move(*file), size, access);
  const uint64_t capacity = table.last_ + 1;
  if (table.header_->magic != kMagic || table.header_->capacity != capacity || !std::has_single_bit(capacity)) {
    return std::nullopt;
  }
  return table;
}

ChunkTable ChunkTable::create(const std::string& store, uint64_t count, const std::function<void(ChunkTable&)>& fill) {
  const std::string draft = join(store, "draft-table");
  const uint64_t capacity = std::bit_ceil(std::max(kMinCapacity, count * 2));
  const uint64_t size = sizeof(Header) + capacity * sizeof(Slot);
  os::remove(draft);
  {
    os::File file(draft, os::Open::create);
    write_zeros(file, size);
    ChunkTable table(std::move(file), size, os::Access::write);
    table.header_->magic = kMagic;
    table.header_->capacity = capacity;
    fill(table);
  }
  std::optional<ChunkTable> old = open(store, os::Access::write);
  const std::vector<std::string> names = generations(store);
  const uint64_t last = names.empty() ? 0 : std::strtoull(names.back().c_str() + kPrefix.size(), nullptr, 10);
  const std::string path = join(store, fmt::format("{}{:010}", kPrefix, last + 1));
  os::rename(draft, path);
  if (old) old->retire();
  old.reset();
  for (const std::string& name : names) {
    try {
      os::remove(join(store, name));
    } catch (const Error& error) {  // a game on Windows still maps it; the next generation tries again
      if (error.fault() != Fault::busy) throw;
    }
  }
  return {os::File(path, os::Open::edit), size, os::Access::write};
}

void ChunkTable::insert(uint64_t head, Place place) {
  for (uint64_t step = 0, i = head & last_; step <= last_; ++step, i = (i + 1) & last_) {
    if (slots_[i].place.load(std::memory_order_relaxed) != kEmpty) continue;
    slots_[i].head.store(head, std::memory_order_relaxed);
    slots_[i].place.store(place.packed(), std::memory_order_release);
    ++header_->used;
    return;
  }
  fail(Fault::corrupt, "the table of chunks is damaged; run 'sprout repair'");
}

void ChunkTable::replace(uint64_t head, Place from, std::optional<Place> to) {
  for (uint64_t step = 0, i = head & last_; step <= last_ && slots_[i].place != kEmpty; ++step, i = (i + 1) & last_) {
    if (slots_[i].place == from.packed()) slots_[i].place = to ? to->packed() : kErased;
  }
}

void ChunkTable::each(const std::function<void(uint64_t, Place)>& visit) const {
  for (uint64_t i = 0; i <= last_; ++i) {
    if (const uint64_t place = slots_[i].place; place > kErased) visit(slots_[i].head, Place::unpack(place));
  }
}

void ChunkTable::set_seal(uint64_t seal) {
  const auto sync = [&] {
    mapping_.flush();
    file_.sync();
  };
  if (seal != 0) sync();
  header_->seal = seal;
  sync();
}

}  // namespace sprout
