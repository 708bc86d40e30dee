#include "core/format/paged.hpp"

#include <algorithm>
#include <bit>

namespace sprout {
namespace {

constexpr ByteView kMagic = "SPROUT-PAGE";
constexpr uint8_t kVersion = 1;
constexpr size_t kMaxTableSize = 16'000'000;
constexpr uint64_t kSmallestChunk = 2'000;  // below this, a chunk's hash and request cost too much

static_assert(kMagic.size() + sizeof kVersion + sizeof(uint32_t) == PageTable::kHeadSize);

}  // namespace

size_t PageTable::size_from(ByteView head) {
  if (head.size() < kHeadSize || !head.starts_with(kMagic)) return 0;
  BinaryReader in(head.substr(kMagic.size()), "a paged texture");
  in.version(kVersion);
  const size_t size = in.fixed<uint32_t>();
  in.require(size > kHeadSize && size <= kMaxTableSize);
  return size;
}

PageTable::PageTable(ByteView table, uint64_t file_size) {
  BinaryReader in(table, "a paged texture's table");
  in.raw(kHeadSize);
  columns_ = in.at_most(kMaxSide);
  rows_ = in.at_most(kMaxSide);
  in.require(columns_ > 0 && rows_ > 0 && table.size() <= file_size);
  offsets_.push_back(table.size());
  for (size_t left = number_pages(); left > 0; --left)
    offsets_.push_back(offsets_.back() + in.at_most(file_size - offsets_.back()));
  in.require(in.done() && offsets_.back() == file_size);
}

size_t PageTable::number_pages() {
  first_.resize(std::bit_width(std::max(columns_, rows_) - 1) + 1);
  size_t count = 0;
  for (uint32_t level = levels(); level-- > 0;) {
    first_[level] = count;
    count += size_t{columns(level)} * rows(level);
  }
  return count;
}

uint64_t PageTable::level_size(uint32_t level) const {
  return range({level, columns(level) - 1, rows(level) - 1}).end - range({level}).begin;
}

std::vector<uint64_t> PageTable::cuts() const {
  // The table shares a chunk with the coarsest page, which saves a round trip.
  std::vector<uint64_t> cuts = {offsets_[1]};
  for (const uint64_t offset : offsets_) {
    if (offset >= cuts.back() + kSmallestChunk) cuts.push_back(offset);
  }
  return cuts;
}

Bytes PageTable::write(uint32_t columns, uint32_t rows, const std::function<ByteView(PageId)>& page) {
  if (columns == 0 || rows == 0 || columns > kMaxSide || rows > kMaxSide)
    fail(Fault::invalid, "a paged texture has 1 to {} pages a side, not {} by {}", kMaxSide, columns, rows);
  PageTable shape;
  shape.columns_ = columns;
  shape.rows_ = rows;
  shape.number_pages();
  BinaryWriter sizes;
  sizes.varint(columns).varint(rows);
  Bytes pages;
  for (uint32_t level = shape.levels(); level-- > 0;) {
    for (uint32_t y = 0; y < shape.rows(level); ++y) {
      for (uint32_t x = 0; x < shape.columns(level); ++x) {
        const ByteView bytes = page({level, x, y});
        sizes.varint(bytes.size());
        pages += bytes;
      }
    }
  }
  const auto table_size = static_cast<uint32_t>(kHeadSize + sizes.view().size());
  return BinaryWriter().raw(kMagic).fixed(kVersion).fixed(table_size).raw(sizes.view()).raw(pages).take();
}

}  // namespace sprout
