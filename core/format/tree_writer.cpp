#include "core/format/tree_writer.hpp"

#include "core/format/frame.hpp"
#include "core/format/tree_page.hpp"
#include "core/parallel.hpp"

namespace sprout {
namespace {

constexpr size_t kMinPageSize = 2'000;
constexpr size_t kMeanPageSize = 8'000;
constexpr size_t kFullPageSize = 24'000;
constexpr int kPageLevel = 6;  // fixed, so that a build's manifest does not depend on the effort
constexpr size_t kLeavesForACore = 24;

Bytes compress(ByteView page) { return frame_or_raw(page, {kPageLevel}); }

}  // namespace

TreeWriter::TreeWriter(std::function<Hash(ByteView)> hash, PackSink sink)
    : hash_(std::move(hash)), sink_(std::move(sink)) {}

void TreeWriter::add(ByteView key, ByteView value) {
  if (!append(0, key, value)) return;
  closed_leaves_.push_back(close(0));
  if (closed_leaves_.size() >= kLeavesForACore * core_count()) pass_on_leaves();
}

bool TreeWriter::append(size_t height, ByteView key, ByteView value) {
  if (height == drafts_.size()) drafts_.emplace_back();
  Draft& draft = drafts_[height];
  const size_t start = draft.records.view().size();
  const size_t end = draft.records.counted(key).raw(value).view().size();
  if (end - start > kMaxRecordSize) fail(Fault::invalid, "a file's path and tags pass {} bytes", kMaxRecordSize);
  if (draft.ends.empty()) draft.first_key = key;
  draft.ends.push_back(static_cast<uint16_t>(end));
  // The key picks the cut, so a change moves no cut outside its own page.
  const bool cut = end >= kMinPageSize && checksum(key, height) % kMeanPageSize < end - start;
  return (cut || end >= kFullPageSize) && (height == 0 || draft.ends.size() > 1);
}

TreeWriter::Page TreeWriter::close(size_t height) {
  Draft& draft = drafts_[height];
  Page page{std::move(draft.first_key), encode_page(height, draft.ends, draft.records.view())};
  draft.records.clear();
  draft.ends.clear();
  if (height > 0) page.wire = compress(page.bytes);
  return page;
}

// Starts on the closed leaves, and stores those that were started last time.
void TreeWriter::pass_on_leaves() {
  const auto compress_all = [](std::vector<Page> leaves) {
    parallel_for(leaves.size(), [&](size_t i) { leaves[i].wire = compress(leaves[i].bytes); });
    return leaves;
  };
  const std::vector<Page> earlier = compressing_.valid() ? compressing_.get() : std::vector<Page>();
  if (!closed_leaves_.empty())
    compressing_ = std::async(std::launch::async, compress_all, std::exchange(closed_leaves_, {}));
  for (const Page& leaf : earlier) enter(1, leaf);
}

PageRef TreeWriter::store(const Page& page) {
  if (part_.size() + page.wire.size() > kMaxPackSize) close_part();
  const PageRef ref{{hash_(page.bytes), static_cast<uint32_t>(page.bytes.size())},
                    static_cast<uint32_t>(root_.parts.size()),
                    static_cast<uint32_t>(part_.size()),
                    static_cast<uint32_t>(page.wire.size())};
  part_ += page.wire;
  root_.wire_size += page.wire.size();
  return ref;
}

void TreeWriter::enter(size_t height, const Page& child) {
  if (append(height, child.first_key, encode_page_ref(store(child)))) enter(height + 1, close(height));
}

void TreeWriter::close_part() { root_.parts.push_back(sink_(std::exchange(part_, {}))); }

TreeRoot TreeWriter::finish() {
  if (drafts_.size() == 1 && closed_leaves_.empty() && !compressing_.valid()) {
    Page only = close(0);
    only.wire = compress(only.bytes);
    root_.page = store(only);
  } else {
    if (!drafts_[0].ends.empty()) closed_leaves_.push_back(close(0));
    while (!closed_leaves_.empty() || compressing_.valid()) pass_on_leaves();
    for (size_t height = 1; height + 1 < drafts_.size(); ++height) {
      if (!drafts_[height].ends.empty()) enter(height + 1, close(height));
    }
    root_.page = store(close(drafts_.size() - 1));
  }
  close_part();
  return root_;
}

}  // namespace sprout
