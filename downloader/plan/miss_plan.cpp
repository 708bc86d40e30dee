#include "downloader/plan/miss_plan.hpp"

#include <algorithm>

#include "core/format/ties.hpp"
#include "downloader/plan/release_steps.hpp"

namespace sprout::downloader {
namespace {

using Has = std::function<bool(const Hash&)>;

// Takes the file and those tied to it as one long run of bytes. The pages that they lack are asked for together.
MissPlan plan_tied(const Manifest& manifest, const PackIndex& index, const Has& has, const Entry& entry,
                   const ipc::Request& request) {
  const Detail detail = detail_of(request.level, entry.level_count);
  const Range slice{request.range.begin, request.range.begin + kSliceSize};
  std::vector<LocatedChunk> pages;
  std::vector<LocatedChunk> chunks;
  uint64_t end = 0;
  TieWalk(manifest, &pages).from(entry, [&](const Entry& tied) {
    const size_t level = level_at(detail, tied.level_count);
    const uint64_t begin = std::exchange(end, end + tied.levels.at(level).size);
    if (end > slice.begin && (tied.key == entry.key || !has_finer(manifest, has, tied, level))) {
      index.locate(manifest, tied, level,
                   {slice.begin - std::min(slice.begin, begin), slice.end - std::min(slice.end, begin)}, chunks);
    }
    return end <= slice.end;
  });
  if (!pages.empty()) return {std::move(pages), true, request};
  MissPlan plan{std::move(chunks)};
  if (end > slice.end) plan.rest.emplace(request).range.begin = slice.end;
  return plan;
}

}  // namespace

bool has_finer(const Manifest& manifest, const Has& has, const Entry& entry, size_t level) {
  for (size_t finer = 0; finer < level && entry.group.empty(); ++finer) {
    try {
      const auto is_here = [&](const ChunkRef& chunk) { return has(chunk.hash); };
      if (std::ranges::all_of(manifest.chunks(entry, finer), is_here)) return true;
    } catch (const PageMissing&) {  // then it is not
    }
  }
  return false;
}

MissPlan plan_miss(const Manifest& manifest, const PackIndex& index, const Has& has, const ipc::Request& request) {
  if (request.kind == ipc::Request::Kind::page) return {{request.page}, true};
  try {
    const std::optional<Entry> entry = manifest.find(request.text);
    if (entry && request.with_ties && request.level == ipc::kCoarsestLevel && entry->level_count > 0 &&
        request.level >= entry->level_count) {
      ipc::Request definite = request;
      definite.level = entry->level_count - 1;
      return plan_miss(manifest, index, has, definite);
    }
    if (!entry || request.level >= entry->level_count)
      fail(Fault::not_found, "the release has no file {}", request.text);
    if (request.with_ties && entry->is_tied()) return plan_tied(manifest, index, has, *entry, request);
    std::vector<LocatedChunk> chunks;
    const uint64_t end = std::min(request.range.end, entry->levels.at(request.level).size);
    const Range slice{request.range.begin, std::min(end, request.range.begin + kSliceSize)};
    index.locate(manifest, *entry, request.level, slice, chunks);
    MissPlan plan{std::move(chunks)};
    if (slice.begin < slice.end && slice.end < end) plan.rest.emplace(request).range.begin = slice.end;
    return plan;
  } catch (const PageMissing& missing) {
    return {{missing.page()}, true, request};
  }
}

}  // namespace sprout::downloader
