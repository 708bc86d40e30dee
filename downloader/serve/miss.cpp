#include "downloader/serve/miss.hpp"

namespace sprout::downloader {

MissStep next_step(const Reading& reading, const ipc::Request& request) {
  const Rank rank{request.urgency, request.priority};
  if (request.kind == ipc::Request::Kind::page) return {reading.release->order_pages({request.page}, rank), true};
  try {
    const std::optional<Entry> entry = reading.manifest.find(request.text);
    if (!entry || request.level >= entry->level_count)
      fail(Fault::not_found, "the release has no file {}", request.text);
    std::vector<LocatedChunk> chunks;
    reading.index.locate(reading.manifest, *entry, request.level, request.range, chunks);
    return {reading.release->order_chunks(std::move(chunks), rank), true};
  } catch (const PageMissing& missing) {
    return {reading.release->order_pages({missing.page()}, rank), false};
  }
}

}  // namespace sprout::downloader
