#pragma once

#include "core/format/pack_index.hpp"
#include "core/install/pinned_release.hpp"
#include "downloader/fetch/fetcher.hpp"
#include "downloader/plan/release_steps.hpp"

namespace sprout::downloader {

// A release that sproutd is working on: turns its chunks into orders. Thread-safe.
class OpenRelease : public PinnedRelease {
 public:
  OpenRelease(const InstallPaths& paths, const Hash& layout, const StoreReader& store)
      : PinnedRelease(paths, layout), store_(store) {}

  // Each keeps the pages that it reads, so a long walk takes a new one now and then.
  Manifest manifest(PageLoader loader) const { return {release().manifest, release().lookup, std::move(loader)}; }
  PackIndex index(PageLoader loader) const { return {layout().index, std::move(loader)}; }

  // Both use the deltas of every patch whose tables are in the store.
  // Throws PageMissing for a dictionary that is not here.
  Order order_chunks(std::vector<LocatedChunk> chunks, Rank rank) const;
  Order order_pages(std::vector<LocatedChunk> pages, Rank rank) const;

 private:
  struct Catalog {
    size_t tables = 0;
    std::shared_ptr<const DeltaCatalog> deltas;
  };
  std::shared_ptr<const DeltaCatalog> refresh(Catalog& catalog, std::vector<LocatedChunk> PatchRef::*tables) const;

  const StoreReader& store_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Dictionaries> dictionaries_;
  mutable Catalog chunk_deltas_;
  mutable Catalog page_deltas_;
};

}  // namespace sprout::downloader
