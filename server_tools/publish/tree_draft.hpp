#pragma once

#include <map>

#include "core/format/tree.hpp"
#include "server_tools/repo/pack_writer.hpp"

namespace sprout::ops {

// A tree that is written in memory, so that it can be read and weighed before the repo gets it.
class TreeDraft {
 public:
  explicit TreeDraft(const std::function<void(TreeWriter&)>& write);

  const TreeRoot& root() const { return root_; }
  // Adds the wire size of each page that it loads to `*loaded`, if that is given. The draft must outlive it.
  PageLoader loader(uint64_t* loaded = nullptr) const;
  void store(PackWriter& packs) const;

 private:
  std::map<PackId, Bytes> parts_;
  TreeRoot root_;
};

}  // namespace sprout::ops
