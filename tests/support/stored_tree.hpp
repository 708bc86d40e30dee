#pragma once

#include <map>

#include "core/crypto/sha256.hpp"
#include "core/format/tree.hpp"
#include "core/format/tree_writer.hpp"
#include "tests/support/support.hpp"

namespace sprout::test {

// A tree's packs, in memory.
struct StoredTree {
  explicit StoredTree(const std::function<void(TreeWriter&)>& write) {
    TreeWriter writer(&sha256, [&](ByteView pack) { return packs.emplace(pack_id(pack), pack).first->first; });
    write(writer);
    root = writer.finish();
  }

  PageLoader loader() {
    return [this](const LocatedChunk& page) {
      ++loads;
      Bytes bytes(page.chunk.size, '\0');
      const Location& where = page.location;
      EXPECT_TRUE(decode_chunk(ByteView(packs.at(where.pack)).substr(where.offset, where.wire_size), bytes));
      return bytes;
    };
  }

  std::map<PackId, Bytes> packs;
  TreeRoot root;
  size_t loads = 0;
};

}  // namespace sprout::test
