#pragma once

#include <future>

#include "core/format/tree.hpp"

namespace sprout {

// Builds a tree from records in ascending key order. Its leaves are compressed meanwhile, on all cores.
class TreeWriter {
 public:
  static constexpr size_t kMaxRecordSize = 24'000;
  // Stores a finished pack and returns its name.
  using PackSink = std::function<PackId(ByteView pack)>;

  // Both are called on the caller's thread, in the order of the pages.
  TreeWriter(std::function<Hash(ByteView)> hash, PackSink sink);
  void add(ByteView key, ByteView value);
  TreeRoot finish();

 private:
  struct Draft {
    BinaryWriter records;
    std::vector<uint16_t> ends;
    Bytes first_key;
  };
  struct Page {
    Bytes first_key;
    Bytes bytes;
    Bytes wire;  // once it is compressed
  };

  // Returns whether the page ends with this record.
  bool append(size_t height, ByteView key, ByteView value);
  Page close(size_t height);
  void pass_on_leaves();
  PageRef store(const Page& page);
  void enter(size_t height, const Page& child);
  void close_part();

  std::function<Hash(ByteView)> hash_;
  PackSink sink_;
  std::vector<Draft> drafts_{1};  // the open page of each height
  std::vector<Page> closed_leaves_;
  std::future<std::vector<Page>> compressing_;  // the leaves before those
  Bytes part_;
  TreeRoot root_;
};

}  // namespace sprout
