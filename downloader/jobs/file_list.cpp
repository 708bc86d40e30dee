#include "downloader/jobs/file_list.hpp"

#include "core/format/bounds.hpp"

namespace sprout::downloader {
namespace {

// `chunks` counts those of the whole list.
PlacedEntry to_placed(const Manifest& manifest, const Entry& entry, uint64_t& chunks) {
  PlacedEntry placed{entry.path(), entry.kind, entry.mode, std::string(entry.link_target)};
  manifest.each_chunk(entry, 0, kWholeFile, [&](uint64_t, const ChunkRef& chunk) {
    if (++chunks > kMaxChunks) fail(Fault::corrupt, "the release passes the limit of {} chunks", kMaxChunks);
    placed.chunks.push_back(chunk);
  });
  placed.chunks.shrink_to_fit();
  return placed;
}

}  // namespace

PlacedFiles list_picked(ReleaseDownload& steps, const ReleaseDownload::Pick& pick) {
  PlacedFiles list{{steps.release().ref().release}};
  const Manifest manifest = steps.release().manifest(steps.loader());
  // Whatever is past the limits is refused before any memory goes to chunks.
  manifest.walk([](const Entry&) { return true; });
  uint64_t chunks = 0;
  manifest.walk([&](const Entry& entry) {
    if (entry.kind == os::FileKind::folder || pick(entry)) list.entries.push_back(to_placed(manifest, entry, chunks));
    return true;
  });
  put_in_order(list);
  return list;
}

PlacedFiles list_on_disk(ReleaseDownload& steps, const StoreReader& store) {
  const OpenRelease& release = steps.release();
  const Manifest manifest = release.manifest(steps.loader());
  std::set<std::string> paths;
  const auto gather = [&](const Entry& entry) {
    if (entry.on_disk) paths.insert(entry.path());
    return true;
  };
  if (release.release().on_disk_files > 0) release.manifest(store.present_page_loader()).walk(gather);
  if (paths.size() < release.release().on_disk_files) {
    steps.fetch_trees();
    manifest.walk(gather);
  }
  PlacedFiles list = list_paths(manifest, std::move(paths));
  list.summary.release = release.ref().release;
  return list;
}

PlacedFiles list_paths(const Manifest& manifest, std::set<std::string> paths) {
  for (const std::string& path : paths) {
    for (std::string_view above = parent_of(path); !above.empty(); above = parent_of(above)) paths.emplace(above);
  }
  PlacedFiles list;
  uint64_t chunks = 0;
  for (const std::string& path : paths) {
    if (const std::optional<Entry> entry = manifest.find(path))
      list.entries.push_back(to_placed(manifest, *entry, chunks));
  }
  put_in_order(list);
  return list;
}

}  // namespace sprout::downloader
