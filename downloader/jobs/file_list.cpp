#include "downloader/jobs/file_list.hpp"

#include "core/format/bounds.hpp"

namespace sprout::downloader {
namespace {

class Lister {
 public:
  explicit Lister(const ReleaseDownload& steps)
      : release_(steps.release().ref().release), list_(steps.scratch_folder()) {}

  void add(const Manifest& manifest, const Entry& entry, const std::function<void(PlacedEntry&)>& adjust = {}) {
    const std::string path = entry.path();
    PlacedEntry placed{{path, entry.kind, entry.mode, entry.link_target}, {.size = entry.size()}};
    chunks_.clear();
    manifest.each_extent(entry, 0, kWholeFile, [this, &placed](const Extent& extent) {
      extent.each_chunk([&](uint64_t, const ChunkRef&) { ++placed.chunks.count; });
      if (count_ + placed.chunks.count > kMaxChunks) {
        fail(Fault::corrupt, "the release passes the limit of {} chunks", kMaxChunks);
      }
      chunks_ += extent.chunks;
    });
    count_ += placed.chunks.count;
    placed.chunks.bytes = chunks_;
    if (adjust) adjust(placed);
    list_.add(placed);
  }

  PlacedFiles finish() { return list_.finish({release_}); }

 private:
  Hash release_;
  PlacedFilesWriter list_;
  uint64_t count_ = 0;  // of chunks
  Bytes chunks_;
};

}  // namespace

PlacedFiles list_picked(ReleaseDownload& steps, const ReleaseDownload::Pick& pick) {
  // Whatever is past the limits is refused before any room goes to chunks.
  EntryTally tally;
  const auto count = [&](const Manifest&, const Entry& entry) {
    tally.add(entry);
    return true;
  };
  walk_bounded(steps.release().release(), steps.loader(), count, [] {});
  Lister lister(steps);
  const auto add = [&](const Manifest& manifest, const Entry& entry) {
    if (entry.kind == os::FileKind::folder || pick(entry)) lister.add(manifest, entry);
    return true;
  };
  walk_bounded(steps.release().release(), steps.loader(), add, [] {});
  return lister.finish();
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
  return list_paths(steps, manifest, std::move(paths));
}

PlacedFiles list_paths(ReleaseDownload& steps, const Manifest& manifest, std::set<std::string> paths,
                       const std::function<void(PlacedEntry&)>& adjust) {
  for (const std::string& path : paths) {
    for (std::string_view above = parent_of(path); !above.empty(); above = parent_of(above)) paths.emplace(above);
  }
  Lister lister(steps);
  for (const std::string& path : paths) {
    if (const std::optional<Entry> entry = manifest.find(path)) lister.add(manifest, *entry, adjust);
  }
  return lister.finish();
}

}  // namespace sprout::downloader
