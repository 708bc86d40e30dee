#include "core/format/tree.hpp"

#include <algorithm>
#include <memory>

#include "core/format/frame.hpp"
#include "core/limits.hpp"

// A page: version, height, u16 count, the u16 end of each record, then the records. A record is a counted key and its
// value. Above the leaves, the key is a child's first key and the value is its PageRef.
namespace sprout {
namespace {

constexpr uint8_t kVersion = 1;
constexpr const char* kWhat = "a page of the list of files";
constexpr size_t kMaxHeight = 32;
constexpr size_t kMinPageSize = 2'000;
constexpr size_t kMeanPageSize = 8'000;
constexpr size_t kFullPageSize = 24'000;
// Pages of anything but hashes compress a hundredfold. No tree within the limits has this many bytes of such pages.
constexpr int64_t kMaxSwelling = 1'500'000'000;
constexpr int64_t kFairRatio = 10;
constexpr int kPageLevel = 6;  // fixed, so that a build's manifest does not depend on the effort

Bytes encode(const PageRef& ref) {
  BinaryWriter out;
  write_chunk_ref(out, ref.chunk);
  return out.varint(ref.part).fixed(ref.offset).varint(ref.wire_size).take();
}

PageRef decode(ByteView value) {
  BinaryReader in(value, kWhat);
  return {read_chunk_ref(in), in.at_most(UINT32_MAX), in.fixed<uint32_t>(), in.at_most(kMaxWireSize)};
}

}  // namespace

class Tree::Page {
 public:
  explicit Page(Bytes bytes) : bytes_(std::move(bytes)) {
    BinaryReader in(bytes_, kWhat);
    in.version(kVersion);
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
    static const Page empty_leaf(BinaryWriter().fixed(kVersion).fixed(uint8_t{0}).fixed(uint16_t{0}).take());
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
  return page != nullptr ? *page : load(parent.child(index), decode(parent.record(index).value), &parent);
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
        level.push_back(locate(decode(page->record(i).value)));
        if (page->height() > 1) inner.emplace_back(page, i);
      }
    }
    visit(level);
    pages.clear();
    for (const auto& [page, index] : inner) pages.push_back(&child(*page, index));
  }
}

TreeWriter::TreeWriter(std::function<Hash(ByteView)> hash, PackSink sink)
    : hash_(std::move(hash)), sink_(std::move(sink)) {}

void TreeWriter::add(size_t height, ByteView key, ByteView value) {
  const Bytes record = BinaryWriter().counted(key).raw(value).take();
  if (record.size() > kMaxRecordSize) fail(Fault::invalid, "a file's path and tags pass {} bytes", kMaxRecordSize);
  if (height == drafts_.size()) drafts_.emplace_back();
  Draft& draft = drafts_[height];
  if (draft.ends.empty()) draft.first_key = key;
  draft.records += record;
  draft.ends.push_back(static_cast<uint16_t>(draft.records.size()));
  // The key picks the cut, so a change moves no cut outside its own page.
  const bool cut = draft.records.size() >= kMinPageSize && checksum(key, height) % kMeanPageSize < record.size();
  if ((cut || draft.records.size() >= kFullPageSize) && (height == 0 || draft.ends.size() > 1)) close_page(height);
}

PageRef TreeWriter::write_page(size_t height) {
  const Draft draft = std::exchange(drafts_[height], {});
  BinaryWriter page;
  page.fixed(kVersion).fixed(static_cast<uint8_t>(height)).fixed(static_cast<uint16_t>(draft.ends.size()));
  for (const uint16_t end : draft.ends) page.fixed(end);
  page.raw(draft.records);
  const Bytes wire = frame_or_raw(page.view(), {kPageLevel});
  if (part_.size() + wire.size() > kMaxPackSize) close_part();
  const PageRef ref{{hash_(page.view()), static_cast<uint32_t>(page.view().size())},
                    static_cast<uint32_t>(root_.parts.size()),
                    static_cast<uint32_t>(part_.size()),
                    static_cast<uint32_t>(wire.size())};
  part_ += wire;
  root_.wire_size += wire.size();
  return ref;
}

void TreeWriter::close_page(size_t height) {
  const Bytes key = drafts_[height].first_key;
  add(height + 1, key, encode(write_page(height)));
}

void TreeWriter::close_part() { root_.parts.push_back(sink_(std::exchange(part_, {}))); }

TreeRoot TreeWriter::finish() {
  for (size_t height = 0; height + 1 < drafts_.size(); ++height) {
    if (!drafts_[height].ends.empty()) close_page(height);
  }
  root_.page = write_page(drafts_.size() - 1);
  close_part();
  return root_;
}

}  // namespace sprout
