#include "server_tools/publish/tree_draft.hpp"

#include "core/crypto/sha256.hpp"
#include "core/format/tree_writer.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {

TreeDraft::TreeDraft(const std::function<void(TreeWriter&)>& write) {
  TreeWriter writer(sha256, [&](ByteView part) { return parts_.emplace(pack_id(part), part).first->first; });
  write(writer);
  root_ = writer.finish();
}

PageLoader TreeDraft::loader(uint64_t* loaded) const {
  return [this, loaded](const LocatedChunk& page) {
    const Location& at = page.location;
    if (loaded != nullptr) *loaded += at.wire_size;
    return decode_checked(page, ByteView(parts_.at(at.pack)).substr(at.offset, at.wire_size));
  };
}

void TreeDraft::store(PackWriter& packs) const {
  for (const auto& [name, part] : parts_) packs.add_pack(part);
}

}  // namespace sprout::ops
