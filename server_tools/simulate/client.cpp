#include "server_tools/simulate/client.hpp"

#include <algorithm>

namespace sprout::ops::simulation {

using downloader::Rank;
using downloader::Sources;

Client::Client(const Offer& offer, Store& store, Network* network, Rank pages_rank, std::function<void()> pass_time)
    : ReleaseSteps(offer.stored.release, offer.stored.layout),
      offer_(offer),
      store_(store),
      network_(network),
      pages_rank_(pages_rank),
      pass_time_(std::move(pass_time)),
      manifest_(offer.stored.release.manifest, offer.stored.release.lookup,
                [this](const LocatedChunk& page) { return read_page(page); }),
      index_(offer.stored.layout.index, [this](const LocatedChunk& page) { return read_page(page); }) {}

void Client::become_playable() {
  fetch_pages(offer_.delta_tables);
  std::vector<LocatedChunk> chunks = boot_set();
  fetch_pages(offer_.stored.layout.dictionaries);
  fetch(std::move(chunks), downloader::kCommandRank);
}

uint64_t Client::bytes_here(const Manifest& manifest, const Entry& entry, size_t level, Range range) const {
  uint64_t here = 0;
  try {
    manifest.each_chunk(entry, level, range, [&](uint64_t offset, const ChunkRef& chunk) {
      if (has(chunk.hash)) here += std::min(offset + chunk.size, range.end) - std::max(offset, range.begin);
    });
  } catch (const PageMissing&) {  // a long file's later chunks count once their page is here
  }
  return here;
}

void Client::request_page(const LocatedChunk& page, Rank rank, Done done) {
  start(sources({page}, offer_.page_deltas), rank, std::move(done));
}

void Client::request(const Entry& entry, size_t level, Range range, Rank rank, const Done& done) {
  std::vector<LocatedChunk> chunks;
  try {
    index_.locate(manifest_, entry, level, range, chunks);
  } catch (const PageMissing& missing) {
    return request_page(missing.page(), rank, [=, this] { request(entry, level, range, rank, done); });
  }
  start(sources(std::move(chunks), offer_.chunk_deltas), rank, done);
}

void Client::locate_tied(TieWalk& ties, const Entry& entry, std::vector<LocatedChunk>& chunks) const {
  ties.from(entry, [&](const Entry& tied) {
    offer_.index.locate(offer_.manifest, tied, 0, kWholeFile, chunks);
    return true;
  });
}

void Client::request_real(const Entry& entry, Rank rank, const Done& done) {
  if (!entry.is_tied()) return request(entry, 0, kWholeFile, rank, done);
  std::vector<LocatedChunk> chunks;
  TieWalk ties(offer_.manifest);
  locate_tied(ties, entry, chunks);
  start(sources(std::move(chunks), offer_.chunk_deltas), rank, done);
}

void Client::prefetch(const TracePrefetch& asked) {
  const Rank rank{downloader::Urgency::wanted, asked.priority};
  std::vector<LocatedChunk> chunks;
  std::vector<Entry> left;
  TieWalk ties(offer_.manifest);
  if (const std::optional<Entry> top = offer_.manifest.resolve(asked.path)) left.push_back(*top);
  for (size_t i = 0; i < left.size(); ++i) {
    const Entry entry = left[i];
    if (entry.kind == os::FileKind::folder)
      offer_.manifest.list(entry.path(), [&](const Entry& in) { left.push_back(in); });
    if (entry.kind != os::FileKind::file ||
        (!asked.tag.empty() && std::ranges::count(entry.tag_list(), asked.tag) == 0))
      continue;
    entry.is_tied() && asked.range == kWholeFile ? locate_tied(ties, entry, chunks)
                                                 : offer_.index.locate(offer_.manifest, entry, 0, asked.range, chunks);
  }
  start(sources(std::move(chunks), offer_.chunk_deltas), rank, [] {});
}

Bytes Client::read_page(const LocatedChunk& page) const {
  if (!has(page.chunk.hash)) throw PageMissing(page);
  return offer_.page(page);
}

void Client::fetch_pages(std::vector<LocatedChunk> pages) {
  await(sources(std::move(pages), offer_.page_deltas), pages_rank_);
}

void Client::fetch_chunks(std::vector<LocatedChunk> chunks, Rank rank, downloader::Shelf* /*shelf*/) {
  await(sources(std::move(chunks), offer_.chunk_deltas), rank);
}

void Client::fetch_page_deltas() {
  await(downloader::every_helpful_delta(
            offer_.page_deltas, [&](ShortHash page) { return store_.contains(page); },
            [&](const Delta& delta) { return is_usable(delta); }),
        pages_rank_);
}

bool Client::is_usable(const Delta& delta) const {
  return std::ranges::all_of(delta.bases, [&](ShortHash base) { return store_.contains(base); });
}

Sources Client::sources(std::vector<LocatedChunk> chunks, const downloader::DeltaCatalog& catalog) const {
  std::erase_if(chunks, [&](const LocatedChunk& located) { return has(located.chunk.hash); });
  return downloader::choose_sources(chunks, catalog, [&](const Delta& delta) { return is_usable(delta); });
}

void Client::start(const Sources& sources, Rank rank, Done done) {
  std::map<Location, std::vector<ShortHash>> yields;
  for (const LocatedChunk& located : sources.chunks) yields[located.location] = {short_hash(located.chunk.hash)};
  for (const Delta* delta : sources.deltas) yields[delta->location] = delta->targets;
  if (network_ == nullptr || yields.empty()) {
    for (const auto& [piece, chunks] : yields) {
      for (const ShortHash chunk : chunks) store_.emplace(chunk, 0);
    }
    return done();
  }
  auto landed = [this, yields = std::move(yields)](const Location& piece) {
    const std::vector<ShortHash>& chunks = yields.at(piece);
    for (const ShortHash chunk : chunks) store_.emplace(chunk, static_cast<uint32_t>(piece.wire_size / chunks.size()));
  };
  std::vector<Location> pieces = sources.pieces();
  pieces.erase(std::unique(pieces.begin(), pieces.end()), pieces.end());
  network_->want(rank, std::move(pieces), {std::move(landed), std::move(done)});
}

void Client::await(const Sources& sources, Rank rank) {
  const auto done = std::make_shared<bool>(false);
  start(sources, rank, [done] { *done = true; });
  while (!*done) pass_time_();
}

}  // namespace sprout::ops::simulation
