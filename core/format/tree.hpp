#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "core/format/chunk.hpp"

// A sorted map of byte strings, cut into content-defined pages that are chunks. Manifests and indexes are such trees.
namespace sprout {

// Where a page lies: in which of its tree's packs, as a page cannot hold the name of the pack that holds it.
struct PageRef {
  ChunkRef chunk;
  uint32_t part = 0;
  uint32_t offset = 0;
  uint32_t wire_size = 0;

  bool operator==(const PageRef&) const = default;
};

struct TreeRoot {
  PageRef page;
  std::vector<PackId> parts;
  uint64_t wire_size = 0;  // of all pages

  bool operator==(const TreeRoot&) const = default;
};

// What a PageLoader throws for a page that is not here yet. The caller fetches it and tries again.
class PageMissing : public Error {
 public:
  explicit PageMissing(const LocatedChunk& page)
      : Error(Fault::absent, "part of the list of files is not downloaded yet"), page_(page) {}
  const LocatedChunk& page() const { return page_; }

 private:
  LocatedChunk page_;
};

// Returns a page's verified bytes; or no bytes, to have the tree read as if it lacked all under that page.
using PageLoader = std::function<Bytes(const LocatedChunk&)>;

// Reads a tree in place, loading pages on first use and keeping them: views stay valid for the Tree's life.
// Thread-safe, with no lock.
class Tree {
 public:
  Tree(TreeRoot root, PageLoader loader);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree();

  struct Record {
    ByteView key;
    ByteView value;
  };
  std::optional<Record> find(ByteView key) const;
  // Visits in order the records that start with `prefix` and are not below `from`, until `visit` returns false.
  void scan(ByteView prefix, ByteView from, const std::function<bool(const Record&)>& visit) const;
  // Visits the pages that may hold keys with `prefix`, a level at a time from the root, each level before any of its
  // pages is loaded. Leaves are not loaded.
  void each_level(ByteView prefix, const std::function<void(const std::vector<LocatedChunk>&)>& visit) const;

 private:
  class Page;
  const Page& load(std::atomic<Page*>& slot, const PageRef& ref, const Page* parent) const;
  const Page& root() const;
  const Page& child(const Page& parent, size_t index) const;
  LocatedChunk locate(const PageRef& ref) const;
  bool scan(const Page& page, ByteView prefix, ByteView from, const std::function<bool(const Record&)>& visit) const;

  TreeRoot root_;
  PageLoader loader_;
  mutable std::atomic<Page*> root_page_ = nullptr;
};

class TreeWriter;

}  // namespace sprout
