#include "downloader/serve/miss.hpp"

namespace sprout::downloader {

MissStep next_step(const Reading& reading, const ipc::Request& request) {
  const Rank rank{request.urgency, request.priority, request.precedence};
  if (request.kind == ipc::Request::Kind::page) return {reading.release->order_pages({request.page}, rank)};
  try {
    const std::optional<Entry> entry = reading.manifest.find(request.text);
    if (!entry || request.level >= entry->level_count)
      fail(Fault::not_found, "the release has no file {}", request.text);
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
