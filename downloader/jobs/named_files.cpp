#include "downloader/jobs/named_files.hpp"

#include "core/format/ties.hpp"
#include "core/install/use_log.hpp"
#include "downloader/health/activity.hpp"

namespace sprout::downloader {

NamedFiles::NamedFiles(Job& job)
    : job_(job),
      rank_{Urgency::wanted, std::min(job.arguments().at("priority").get<Priority>(), Priority::on_demand)},
      steps_(job, job.install().open(job.arguments().at("layout").get<Hash>()), rank_),
      manifest_(steps_.release().manifest(steps_.loader())),
      index_(steps_.release().index(steps_.loader())) {}

std::string NamedFiles::each(const Name& name, const std::function<void(const Entry&)>& visit) {
  const std::optional<Entry> top = manifest_.resolve(name.path);
  if (!top) fail(Fault::not_found, "the release has no {}", name.path);
  if (!name.tag.empty() && !steps_.release().release().tags.contains(name.tag))
    fail(Fault::not_found, "no file has the tag '{}'", name.tag);

  if (top->kind == os::FileKind::folder)
    top->path().empty() ? steps_.fetch_trees() : steps_.fetch_trees_below(top->path());
  std::vector<std::string> folders;
  const auto add = [&](const Entry& entry) {
    if (entry.kind == os::FileKind::folder) folders.push_back(entry.path());
    if (name.tag.empty() || (entry.kind == os::FileKind::file && std::ranges::count(entry.tag_list(), name.tag) > 0))
      visit(entry);
  };
  for (add(*top); !folders.empty(); job_.check_stop()) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    manifest_.list(folder, add);
  }
  return top->path();
}

void NamedFiles::locate(const Entry& entry, size_t level, Range range, std::vector<LocatedChunk>& chunks,
                        const std::function<void()>& full) const {
  const uint64_t end = std::min(range.end, entry.levels.at(level).size);
  for (uint64_t offset = range.begin; offset < end; offset += kSliceSize) {
    index_.locate(manifest_, entry, level, {offset, std::min(end, offset + kSliceSize)}, chunks);
    if (chunks.size() >= kBatchChunks) full();
  }
}

void NamedFiles::fetch(const Name& name, const std::function<bool(const Entry&)>& pick) {
  const auto shown = job_.install().activity().begin(Activity::Item{name.describe(), 0, rank_.urgency, rank_.priority});
  UseLog uses(job_.install().paths());
  const int64_t asked = UseLog::now();  // one use of them all, so that a quota does not split them
  std::vector<LocatedChunk> chunks;
  const std::function<void()> fetch_batch = [&] { steps_.fetch(std::exchange(chunks, {}), rank_); };
  const auto take = [&](const Entry& entry) {
    if (UseLog::covers(entry)) uses.note(entry, asked);
    locate(entry, 0, kWholeFile, chunks, fetch_batch);
    return true;
  };
  TieWalk ties(manifest_);
  each(name, [&](const Entry& entry) {
    if (entry.kind == os::FileKind::file && (!pick || pick(entry)))
      entry.is_tied() ? ties.from(entry, take) : take(entry);
  });
  fetch_batch();
}

}  // namespace sprout::downloader
