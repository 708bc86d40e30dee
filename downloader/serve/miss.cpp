#include "downloader/serve/miss.hpp"

#include <algorithm>

#include "core/format/ties.hpp"

namespace sprout::downloader {
namespace {

// A finer level that is here will do as well, unless a group needs this one.
bool has_finer(const Reading& reading, const Entry& entry, size_t level) {
  for (size_t finer = 0; finer < level && entry.group.empty(); ++finer) {
    try {
      const auto is_here = [&](const ChunkRef& chunk) { return reading.store.has(chunk.hash); };
      if (std::ranges::all_of(reading.manifest.chunks(entry, finer), is_here)) return true;
    } catch (const PageMissing&) {  // then it is not
    }
  }
  return false;
}

// Takes the file and those tied to it as one long run of bytes. The pages that they lack are asked for together.
MissStep tied_step(const Reading& reading, const Entry& entry, const ipc::Request& request, Rank rank) {
  const Detail detail = detail_of(request.level, entry.level_count);
  const Range slice{request.range.begin, request.range.begin + kSliceSize};
  std::vector<LocatedChunk> pages;
  std::vector<LocatedChunk> chunks;
  uint64_t end = 0;
  TieWalk(reading.manifest, &pages).from(entry, [&](const Entry& tied) {
    const size_t level = level_at(detail, tied.level_count);
    const uint64_t begin = std::exchange(end, end + tied.levels.at(level).size);
    if (end > slice.begin && (tied.key == entry.key || !has_finer(reading, tied, level))) {
      reading.index.locate(reading.manifest, tied, level,
                           {slice.begin - std::min(slice.begin, begin), slice.end - std::min(slice.end, begin)},
                           chunks);
    }
    return end <= slice.end;
  });
  if (!pages.empty()) return {reading.release->order_pages(std::move(pages), rank), request};
  MissStep step{reading.release->order_chunks(std::move(chunks), rank)};
  if (end > slice.end) step.rest.emplace(request).range.begin = slice.end;
  return step;
}

}  // namespace

MissStep next_step(const Reading& reading, const ipc::Request& request) {
  const Rank rank{request.urgency, request.priority, request.precedence};
  if (request.kind == ipc::Request::Kind::page) return {reading.release->order_pages({request.page}, rank)};
  try {
    const std::optional<Entry> entry = reading.manifest.find(request.text);
    if (!entry || request.level >= entry->level_count)
      fail(Fault::not_found, "the release has no file {}", request.text);
    if (request.with_ties && entry->is_tied()) return tied_step(reading, *entry, request, rank);
    std::vector<LocatedChunk> chunks;
    const uint64_t end = std::min(request.range.end, entry->levels.at(request.level).size);
    const Range slice{request.range.begin, std::min(end, request.range.begin + kSliceSize)};
    reading.index.locate(reading.manifest, *entry, request.level, slice, chunks);
    MissStep step{reading.release->order_chunks(std::move(chunks), rank)};
    if (slice.begin < slice.end && slice.end < end) step.rest.emplace(request).range.begin = slice.end;
    return step;
  } catch (const PageMissing& missing) {
    return {reading.release->order_pages({missing.page()}, rank), request};
  }
}

}  // namespace sprout::downloader
