#pragma once

#include <functional>
#include <vector>

#include "core/format/binary.hpp"
#include "core/range_set.hpp"

// A paged texture: a table, then the pages of each mip level, coarsest level first and row by row. Each level has half
// the columns and rows of the one before, rounded up, down to a single page. What a page holds is the game's business.
namespace sprout {

struct PageId {
  uint32_t level = 0;
  uint32_t x = 0;
  uint32_t y = 0;
};

class PageTable {
 public:
  // Enough to tell a paged texture and its table's size. It lies in the file's first chunk.
  static constexpr size_t kHeadSize = 16;
  static constexpr uint32_t kMaxSide = 1024;  // pages

  // The size of the table that starts so, or 0 for any other kind of file.
  static size_t size_from(ByteView head);
  PageTable(ByteView table, uint64_t file_size);

  uint32_t levels() const { return static_cast<uint32_t>(first_.size()); }
  uint32_t columns(uint32_t level) const { return ((columns_ - 1) >> level) + 1; }
  uint32_t rows(uint32_t level) const { return ((rows_ - 1) >> level) + 1; }
  bool has(PageId page) const {
    return page.level < levels() && page.x < columns(page.level) && page.y < rows(page.level);
  }
  PageId root() const { return {levels() - 1}; }
  // Its place in the file's order.
  size_t index(PageId page) const { return first_[page.level] + size_t{page.y} * columns(page.level) + page.x; }
  Range range(PageId page) const { return {offsets_[index(page)], offsets_[index(page) + 1]}; }
  uint64_t level_size(uint32_t level) const;
  // Where the publisher ends chunks, so that a page is fetched without its neighbours.
  std::vector<uint64_t> cuts() const;

  static Bytes write(uint32_t columns, uint32_t rows, const std::function<ByteView(PageId)>& page);

 private:
  PageTable() = default;
  size_t number_pages();

  uint32_t columns_ = 0;
  uint32_t rows_ = 0;
  std::vector<size_t> first_;      // the index of each level's first page
  std::vector<uint64_t> offsets_;  // of each page, and of the end
};

}  // namespace sprout
