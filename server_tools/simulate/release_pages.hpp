#pragma once

#include "core/format/pack_index.hpp"
#include "downloader/plan/choose_sources.hpp"
#include "server_tools/repo/releases.hpp"

namespace sprout::ops::simulation {

// What the repo offers a player who wants one release: its pages, and the deltas from the release that they have. It
// is read in a few long requests, and no file's bytes are. Thread-safe.
class ReleasePages {
 public:
  // `from` is null for a first install.
  ReleasePages(const Repo& repo, StoredRelease wanted, const StoredRelease* from);

  const Bytes& page(const LocatedChunk& page) const { return pages_.at(page.chunk.hash); }

  StoredRelease stored;
  Manifest manifest;
  PackIndex index;
  std::vector<LocatedChunk> delta_tables;
  downloader::DeltaCatalog page_deltas;
  downloader::DeltaCatalog chunk_deltas;

 private:
  PageLoader loader() const;

  std::unordered_map<Hash, Bytes> pages_;
};

}  // namespace sprout::ops::simulation
