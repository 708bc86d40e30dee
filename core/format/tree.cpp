#include "core/format/tree.hpp"

#include <algorithm>
#include <memory>

#include "core/format/tree_page.hpp"

namespace sprout {
namespace {

constexpr const char* kWhat = "a page of the list of files";
constexpr size_t kMaxHeight = 32;
// Pages of anything but hashes compress a hundredfold. No tree within the limits has this many bytes of such pages.
constexpr int64_t kMaxSwelling = 1'500'000'000;
constexpr int64_t kFairRatio = 10;

}  // namespace

class Tree::Page {
 public:
  explicit Page(Bytes bytes) : bytes_(std::move(bytes)) {
    BinaryReader in(bytes_, kWhat);
    in.version(kPageVersion);
    height_ = in.fixed<uint8_t>();
    count_ = in.fixed<uint16_t>();
    ends_ = in.raw(2 * count_);
    records_ = in.rest();
    in.require(height_ <= kMaxHeight && (count_ > 0 || height_ == 0));
    for (size_t i = 0; i < count_; ++i) {
      in.require(start(i) <= start(i + 1) && start(i + 1) <= records_.size());
      in.require(i == 0 || record(i - 1).key < record(i).key);
    }
    in.require(start(count_) == records_.size());
    if (height_ > 0) children_ = std::vector<std::atomic<Page*>>(count_);
  }
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page() {
    for (const auto& child : children_) delete child.load();
  }

  // A child holds just the keys from its own up to the next one's, so no page can stand in a tree twice.
  void place_below(const Page& parent, size_t index) {
    limit_ = index + 1 < parent.count_ ? parent.record(index + 1).key : parent.limit_;
    if (height_ + 1 != parent.height_ || count_ == 0 || record(0).key != parent.record(index).key ||
        (!limit_.empty() && record(count_ - 1).key >= limit_)) {
      fail(Fault::corrupt, "{} is out of place", kWhat);
    }
  }

  // Of the root: counts a page that is loaded below it.
  void weigh(const PageRef& ref) {
    if ((swelling_ += ref.chunk.size - kFairRatio * ref.wire_size) > kMaxSwelling) {
      fail(Fault::corrupt, "the list of files is far longer than the limits allow; tell the game's publisher");
    }
  }

  size_t index_of(const std::atomic<Page*>& slot) const { return static_cast<size_t>(&slot - children_.data()); }
  size_t height() const { return height_; }
  size_t count() const { return count_; }
  std::atomic<Page*>& child(size_t index) const { return children_[index]; }

  Record record(size_t index) const {
    BinaryReader in({records_.data() + start(index), start(index + 1) - start(index)}, kWhat);
    return {in.counted(), in.rest()};
  }

  PageRef ref_at(size_t index) const { return read_page_ref({record(index).value, kWhat}); }

  // The last record that is not above `key`, or else the first.
  size_t floor(ByteView key) const {
    size_t low = 0;
    for (size_t high = count_; high - low > 1;) {
      const size_t middle = (low + high) / 2;
      (key_at(middle) <= key ? low : high) = middle;
    }
    return low;
  }

  // Whether this record and all later ones sort after every key that starts with `prefix`.
  bool is_past(size_t index, ByteView prefix) const { return record(index).key.substr(0, prefix.size()) > prefix; }

 private:
  // Quicker than record(), as the constructor has checked every key, and most have a count of one byte.
  ByteView key_at(size_t index) const {
    const char* count = records_.data() + start(index);
    const auto size = static_cast<uint8_t>(*count);
    return size < 0x80 ? ByteView(count + 1, size) : record(index).key;
  }

  size_t start(size_t index) const {
    uint16_t end = 0;
    if (index > 0) std::memcpy(&end, ends_.data() + 2 * (index - 1), sizeof end);
    return end;
  }

  Bytes bytes_;
  size_t height_;
  size_t count_;
  ByteView ends_;
  ByteView records_;
  ByteView limit_;  // above all its keys; empty for the last page of a level
  std::atomic<int64_t> swelling_ = 0;
  mutable std::vector<std::atomic<Page*>> children_;
};

Tree::Tree(TreeRoot root, PageLoader loader) : root_(std::move(root)), loader_(std::move(loader)) {}
Tree::~Tree() { delete root_page_.load(); }

LocatedChunk Tree::locate(const PageRef& ref) const {
  if (ref.part >= root_.parts.size() || ref.wire_size == 0) fail(Fault::corrupt, "{} is damaged", kWhat);
  return {ref.chunk, {root_.parts[ref.part], ref.offset, ref.wire_size}};
}

const Tree::Page& Tree::load(std::atomic<Page*>& slot, const PageRef& ref, const Page* parent) const {
  Bytes bytes = loader_(locate(ref));
  if (bytes.empty()) {
    static const Page empty_leaf(encode_page(0, {}, {}));
    return empty_leaf;
  }
  auto page = std::make_unique<Page>(std::move(bytes));
  if (parent != nullptr) {
    page->place_below(*parent, parent->index_of(slot));
    root_page_.load()->weigh(ref);
  }
  Page* winner = nullptr;
  return slot.compare_exchange_strong(winner, page.get()) ? *page.release() : *winner;
}

const Tree::Page& Tree::root() const {
  const Page* page = root_page_.load(std::memory_order_acquire);
  return page != nullptr ? *page : load(root_page_, root_.page, nullptr);
}

const Tree::Page& Tree::child(const Page& parent, size_t index) const {
  const Page* page = parent.child(index).load(std::memory_order_acquire);
  return page != nullptr ? *page : load(parent.child(index), parent.ref_at(index), &parent);
}

std::optional<Tree::Record> Tree::find(ByteView key) const {
  const Page* page = &root();
  while (page->height() > 0) page = &child(*page, page->floor(key));
  if (page->count() == 0) return std::nullopt;
  const Record record = page->record(page->floor(key));
  return record.key == key ? std::optional(record) : std::nullopt;
}

bool Tree::scan(const Page& page, ByteView prefix, ByteView from,
                const std::function<bool(const Record&)>& visit) const {
  for (size_t i = page.floor(from); i < page.count(); ++i) {
    if (page.is_past(i, prefix)) return false;
    if (page.height() > 0) {
      if (!scan(child(page, i), prefix, from, visit)) return false;
    } else if (const Record record = page.record(i); record.key >= from && !visit(record)) {
      return false;
    }
  }
  return true;
}

void Tree::scan(ByteView prefix, ByteView from, const std::function<bool(const Record&)>& visit) const {
  scan(root(), prefix, std::max(prefix, from), visit);
}

void Tree::each_level(ByteView prefix, const std::function<void(const std::vector<LocatedChunk>&)>& visit) const {
  visit({locate(root_.page)});
  std::vector<const Page*> pages = {&root()};
  while (std::ranges::any_of(pages, [](const Page* page) { return page->height() > 0; })) {
    std::vector<LocatedChunk> level;
    std::vector<std::pair<const Page*, size_t>> inner;
    for (const Page* page : pages) {
      for (size_t i = page->floor(prefix); i < page->count() && !page->is_past(i, prefix); ++i) {
        level.push_back(locate(page->ref_at(i)));
        if (page->height() > 1) inner.emplace_back(page, i);
      }
    }
    visit(level);
    pages.clear();
    for (const auto& [page, index] : inner) pages.push_back(&child(*page, index));
  }
}

}  // namespace sprout
