#include "core/install/use_log.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/release_download.hpp"

namespace sprout::downloader {

Json prefetch_job(Job& job) {
  const Json& arguments = job.arguments();
  const auto path = arguments.at("path").get<std::string>();
  const auto tag = arguments.at("tag").get<std::string>();
  const Rank rank{Urgency::wanted, std::min(arguments.at("priority").get<Priority>(), Priority::on_demand)};
  ReleaseDownload steps(job, job.install().open(arguments.at("layout").get<Hash>()), rank);
  const Manifest manifest = steps.release().manifest(steps.loader());
  const std::optional<Entry> top = manifest.resolve(path);
  if (!top) fail(Fault::not_found, "the release has no {}", path);
  if (!tag.empty() && !steps.release().release().tags.contains(tag))
    fail(Fault::not_found, "no file has the tag '{}'", tag);

  if (top->path().empty()) steps.fetch_trees();
  const PackIndex index = steps.release().index(steps.loader());
  UseLog uses(job.install().paths());
  std::vector<LocatedChunk> chunks;
  std::vector<std::string> folders;
  const auto add = [&](const Entry& entry) {
    if (entry.kind == os::FileKind::folder) folders.push_back(entry.path());
    if (entry.kind == os::FileKind::file && (tag.empty() || std::ranges::count(entry.tag_list(), tag) > 0)) {
      if (UseLog::covers(entry)) uses.note(entry);
      for (uint64_t offset = 0; offset < entry.size(); offset += kSliceSize) {
        index.locate(manifest, entry, 0, {offset, offset + kSliceSize}, chunks);
        if (chunks.size() >= kBatchChunks) steps.fetch(std::exchange(chunks, {}), rank);
      }
    }
  };
  for (add(*top); !folders.empty(); job.check_stop()) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    manifest.list(folder, add);
  }
  steps.fetch(std::move(chunks), rank);
  return {};
}

}  // namespace sprout::downloader
