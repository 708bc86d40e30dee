#include "downloader/open_release.hpp"

namespace sprout::downloader {

std::shared_ptr<const DeltaCatalog> OpenRelease::refresh(Catalog& catalog,
                                                         std::vector<LocatedChunk> PatchRef::*tables) const {
  std::vector<ChunkRef> present;
  for (const PatchRef& patch : layout().patches) {
    for (const LocatedChunk& table : patch.*tables) {
      if (store_.has(table.chunk.hash)) present.push_back(table.chunk);
    }
  }
  if (present.size() != catalog.tables) {
    auto deltas = std::make_shared<DeltaCatalog>();
    for (const ChunkRef& table : present) {
      if (const std::optional<Bytes> bytes = store_.read(table)) deltas->add(decode_delta_table(*bytes));
    }
    catalog = {present.size(), std::move(deltas)};
  }
  return catalog.deltas;
}

Order OpenRelease::order_chunks(std::vector<LocatedChunk> chunks, Rank rank) const {
  const std::lock_guard lock(mutex_);
  if (!dictionaries_) {
    Dictionaries loaded;
    for (const LocatedChunk& dictionary : layout().dictionaries) loaded.emplace_back(store_.page_loader()(dictionary));
    dictionaries_ = std::make_shared<const Dictionaries>(std::move(loaded));
  }
  return {std::move(chunks), rank, dictionaries_, refresh(chunk_deltas_, &PatchRef::chunk_tables)};
}

Order OpenRelease::order_pages(std::vector<LocatedChunk> pages, Rank rank) const {
  const std::lock_guard lock(mutex_);
  return {.chunks = std::move(pages),
          .rank = rank,
          .deltas = refresh(page_deltas_, &PatchRef::page_tables),
          .keep_decoded = true};
}

}  // namespace sprout::downloader
