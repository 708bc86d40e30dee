#include "server_tools/simulate/release_pages.hpp"

#include <algorithm>

#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops::simulation {

ReleasePages::ReleasePages(const Repo& repo, StoredRelease wanted, const StoredRelease* from)
    : stored(std::move(wanted)),
      manifest(stored.release.manifest, stored.release.lookup, loader()),
      index(stored.layout.index, loader()) {
  const ReleaseReader reader(repo, stored.release, stored.layout);
  const auto load = [&](const std::vector<LocatedChunk>& chunks) {
    const Bytes joined = reader.read_joined(chunks);
    BinaryReader in(joined, "the list of files");
    for (const LocatedChunk& located : chunks) pages_.emplace(located.chunk.hash, in.raw(located.chunk.size));
  };
  manifest.tree().each_level("", load);
  index.tree().each_level("", load);

  if (from == nullptr) return;
  const auto patch = std::ranges::find(stored.layout.patches, from->ref.release, &PatchRef::from_release);
  if (patch == stored.layout.patches.end()) return;
  const auto add = [&](const std::vector<LocatedChunk>& tables, downloader::DeltaCatalog& catalog) {
    load(tables);
    delta_tables.insert(delta_tables.end(), tables.begin(), tables.end());
    for (const LocatedChunk& table : tables) catalog.add(decode_delta_table(page(table)));
  };
  add(patch->page_tables, page_deltas);
  add(patch->chunk_tables, chunk_deltas);
}

PageLoader ReleasePages::loader() const {
  return [this](const LocatedChunk& located) { return page(located); };
}

}  // namespace sprout::ops::simulation
