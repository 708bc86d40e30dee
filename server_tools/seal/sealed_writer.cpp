#include "server_tools/seal/sealed_writer.hpp"

#include "core/crypto/sha256.hpp"
#include "core/format/pack_index.hpp"
#include "server_tools/publish/tree_draft.hpp"
#include "server_tools/repo/offers.hpp"

namespace sprout::ops {

SealedWriter::SealedWriter(Repo& repo, const Hash& key, std::optional<Discovery> peers)
    : repo_(repo), key_(key), packs_(repo), peers_(std::move(peers)) {
  if (peers_) torrents_.emplace(repo, packs_);
}

void SealedWriter::start_file(EntryDraft entry) {
  cut(1);
  file_.emplace(key_, entry.path);
  entry.levels.resize(1);
  entries_.push_back(std::move(entry));
}

void SealedWriter::add(ByteView record) {
  uncut_ += file_->seal(record);
  cut(kMaxWireSize);
}

void SealedWriter::cut(size_t at_least) {
  ByteView rest = uncut_;
  while (rest.size() >= at_least) {
    const ByteView chunk = rest.substr(0, kMaxWireSize);
    const ChunkRef ref{sha256(chunk), static_cast<uint32_t>(chunk.size())};
    slots_[ref.hash] = packs_.add(chunk);
    entries_.back().levels[0].chunks.push_back(ref);
    rest.remove_prefix(chunk.size());
  }
  uncut_.erase(0, uncut_.size() - rest.size());
}

StoredRelease SealedWriter::finish(Release release, int64_t created) {
  cut(1);
  packs_.flush();
  const TreeDraft manifest([&](TreeWriter& out) { write_manifest(out, entries_, release.lookup); });
  const TreeDraft index([&](TreeWriter& out) {
    write_pack_index(out, {}, entries_, release.lookup,
                     [&](const Hash& hash) { return packs_.locate(slots_.at(hash)); });
  });
  manifest.store(packs_);
  index.store(packs_);
  packs_.flush();
  release.manifest = manifest.root();
  release.files = entries_.size();
  for (const EntryDraft& entry : entries_) release.bytes += entry.levels[0].size();

  const Bytes release_text = encode(release);
  Layout layout{.release = sha256(release_text), .created = created, .index = index.root(), .full_size = release.bytes};
  if (peers_) layout.peers = torrents_->offer({{}, release, layout}, *peers_, {});
  const Bytes layout_text = encode(layout);
  const ReleaseRef ref{release.version, layout.release, sha256(layout_text)};
  // One with no layout was left by a publish that was killed, under a key of its own.
  if (!has_build(repo_, ref.version)) repo_.remove(release_object(ref.version));
  if (!repo_.write_once(release_object(ref.version), release_text)) {
    fail(Fault::busy, "another publish wrote {} meanwhile; run this one again to compare them", ref.version);
  }
  repo_.write_once(layout_object(ref), layout_text);
  return {ref, std::move(release), layout};
}

}  // namespace sprout::ops
