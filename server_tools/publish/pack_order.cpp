#include "server_tools/publish/pack_order.hpp"

#include <algorithm>

#include "core/sort_by.hpp"
#include "server_tools/publish/chunk_packer.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kMaxBootRanges = 4;

// A run of chunks that players fetch together.
struct Section {
  std::vector<Chunk*> chunks;
  bool repacked = false;  // written whole, in packs of its own, which an unchanged section shares with the last release
};

std::vector<Location> locations_of(const std::vector<Chunk*>& chunks) {
  std::vector<Location> stored;
  for (const Chunk* chunk : chunks) {
    if (chunk->location) stored.push_back(*chunk->location);
  }
  return stored;
}

// The requests that the chunks would take where they lie now. The new ones will lie together.
size_t count_ranges(const std::vector<Chunk*>& chunks) {
  std::vector<Location> stored = locations_of(chunks);
  std::ranges::sort(stored);
  size_t ranges = stored.size() < chunks.size() ? 1 : 0;
  for (size_t i = 0; i < stored.size(); ++i) {
    if (i == 0 || stored[i - 1].pack != stored[i].pack || stored[i - 1].end() != stored[i].offset) ++ranges;
  }
  return ranges;
}

// Every level of every file, in the order of a background fill: the coarsest stand-ins, finer ones, real files.
std::vector<Piece> fill_order(const Build& build) {
  std::vector<Piece> pieces;
  for (size_t i = 0; i < build.entries.size(); ++i) {
    for (size_t level = 0; level < build.entries[i].levels.size(); ++level) pieces.push_back({i, level});
  }
  sort_by(pieces, [&](const Piece& piece) {
    const EntryDraft& entry = build.entries[piece.entry];
    const size_t rungs_up = piece.level == 0 ? kMaxLevels : entry.levels.size() - piece.level;
    return std::tuple<size_t, Priority, const std::vector<std::string>&>(rungs_up, entry.priority, entry.tags);
  });
  return pieces;
}

std::array<Section, 4> plan_sections(const Build& build, std::span<const BootPiece> boot,
                                     const std::optional<TracedUse>& traced, ChunkTable& table) {
  ChunkSet placed;
  const auto place = [&](Section& section, const std::vector<Chunk*>& chunks) {
    std::ranges::copy_if(chunks, std::back_inserter(section.chunks),
                         [&](const Chunk* chunk) { return placed.insert(chunk); });
  };
  const auto chunks_of = [&](const Piece& piece) { return table.chunks_of(piece.entry, piece.level, piece.range); };

  Section first;
  place(first, table.dictionaries());
  for (const BootPiece& each : boot) place(first, chunks_of(each.piece));
  first.repacked = traced || count_ranges(first.chunks) > kMaxBootRanges;
  // Only so much is repacked, or a game that is traced all through would be written again at each release.
  const TracedPieces ahead = traced ? traced_pieces(build, *traced) : TracedPieces();
  Section needed{.repacked = traced.has_value()};
  Section predicted{.repacked = traced.has_value()};
  Section rest;
  for (size_t round = 0; round < ahead.needed.size(); ++round) {
    for (const Piece& piece : ahead.needed[round]) place(round == 0 ? needed : rest, chunks_of(piece));
  }
  for (const Piece& piece : ahead.first_detail) place(predicted, chunks_of(piece));
  for (const Piece& piece : ahead.later_detail) place(rest, chunks_of(piece));
  // What is left of the scenes is on demand. Lying together, each takes few requests.
  for (size_t trace = 0; traced && trace < traced->later.size(); ++trace) {
    for (const TracedRead& read : traced->later[trace])
      place(rest, chunks_of(piece_to_load(build, read, Reason::later_trace)));
  }
  for (const Piece& piece : fill_order(build)) place(rest, chunks_of(piece));
  return {std::move(first), std::move(needed), std::move(predicted), std::move(rest)};
}

// Whether the section would come out as the packs that it lies in already.
bool lies_packed(const Section& section, const History& history) {
  const std::vector<Location> stored = locations_of(section.chunks);
  if (stored.size() < section.chunks.size()) return false;
  const PackSizes sizes = history.sizes_of(stored);
  for (size_t i = 0; i < stored.size(); ++i) {
    if (i > 0 && stored[i].follows(stored[i - 1])) continue;
    if (stored[i].offset > 0 || (i > 0 && stored[i - 1].end() + stored[i].wire_size <= kFullPackSize)) return false;
    if (i > 0 && stored[i - 1].end() != sizes.at(stored[i - 1].pack)) return false;
  }
  return stored.empty() || stored.back().end() == sizes.at(stored.back().pack);
}

// The old packs whose chunks are copied, even in a section that is not repacked.
std::set<PackId> packs_to_leave(const std::array<Section, 4>& sections, const History& history) {
  std::vector<Location> staying;
  for (const Section& section : sections) {
    if (!section.repacked) std::ranges::copy(locations_of(section.chunks), std::back_inserter(staying));
  }
  std::set<PackId> left = mostly_unused(staying, history.sizes_of(staying));
  std::vector<Location> stored;
  uint64_t new_size = 0;
  for (const Chunk* chunk : sections.back().chunks) {
    if (chunk->location && !left.contains(chunk->location->pack)) {
      stored.push_back(*chunk->location);
    } else {
      new_size += chunk->wire_size > 0 ? chunk->wire_size : chunk->ref.size;
    }
  }
  left.merge(too_scattered(std::move(stored), new_size));
  return left;
}

}  // namespace

void write_packs(const Build& build, std::span<const BootPiece> boot, const std::optional<TracedUse>& traced,
                 const History& history, ChunkTable& table, PackWriter& packs) {
  std::array<Section, 4> sections = plan_sections(build, boot, traced, table);
  const std::set<PackId> left = history.releases().empty() ? std::set<PackId>() : packs_to_leave(sections, history);
  const auto stays = [&](const Chunk* chunk) { return chunk->location && !left.contains(chunk->location->pack); };
  uint64_t total = 0;
  for (Section& section : sections) {
    if (!section.repacked) std::erase_if(section.chunks, stays);
    if (section.repacked && lies_packed(section, history)) section.chunks.clear();
    total += decoded_size(section.chunks);
  }

  Progress progress("Packing", total);
  ChunkPacker packer(packs);
  for (const Section& section : sections) {
    table.each_wire(section.chunks, [&](Chunk& chunk, ByteView wire) {
      packer.add(chunk, wire);
      progress.advance(chunk.ref.size);
    });
    if (section.repacked) packs.close_pack();
  }
  packer.finish();
}

}  // namespace sprout::ops
