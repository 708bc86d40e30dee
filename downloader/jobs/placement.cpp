#include "downloader/jobs/placement.hpp"

#include "core/disk_space.hpp"
#include "core/files.hpp"
#include "core/os/process.hpp"
#include "core/parallel.hpp"
#include "downloader/apply/staging.hpp"
#include "downloader/jobs/file_list.hpp"

namespace sprout::downloader {
namespace {

constexpr uint64_t kProgressStep = 8'000'000;

bool can_make_links(const Site& site) {
  const std::string probe = join(site.own, "link-probe");
  os::remove(probe);
  const bool made = os::make_link(probe, "nothing");
  os::remove(probe);
  return made;
}

bool is_busy(const std::string& path) try {
  const std::optional<os::FileInfo> info = os::info(path);
  if (!info || info->kind != os::FileKind::file) return false;
  // Only Windows holds other files than programs.
  if (os::platform() == "windows" || (info->mode & 0111) != 0) os::File::open_if_exists(path, os::Open::edit);
  return false;
} catch (const Error& error) {
  return error.fault() == Fault::busy;
}

PlacedFiles fit_for(Job& job, const Site& site, const PlacedFiles& list) {
  check_list(list, site, os::platform());
  size_t first_link = 0;
  while (first_link < list.size() && list.head(first_link).kind != os::FileKind::link) ++first_link;
  if (first_link == list.size() || can_make_links(site)) return list;
  return copy_links(list, job.install().paths().own(), teller(job));
}

}  // namespace

Placement::Placement(Job& job, RecordCheck& check, const PlacedFiles& wanted, LocalChunks local)
    : job_(job),
      site_(check.site()),
      wanted_(fit_for(job, site_, wanted)),
      local_(std::move(local)),
      survey_(survey(check, wanted_, local_, job.stop())) {}

bool Placement::has_changes() const {
  return !survey_.leaving.entries.empty() || wanted_.count(Step::keep) < wanted_.size();
}

std::vector<std::string> Placement::changes() const {
  std::vector<std::string> paths;
  for (const uint32_t index : survey_.leaving.entries) paths.emplace_back(survey_.leaving.record.path(index));
  for (size_t i = 0; i < wanted_.size(); ++i) {
    if (wanted_.step(i) != Step::keep) paths.emplace_back(wanted_.files().path(i));
  }
  return paths;
}

void Placement::stage(ReleaseDownload& steps, const ReleaseDownload::Pick& pick, const std::string& action) {
  make_folders(site_.staging());
  Staging staging(site_, wanted_, std::move(local_), job_.install().store().reader());
  Cost cost = staging.lacks_any() ? steps.cost(pick, &staging) : Cost();
  action.empty() ? require_space(site_.root, staging.disk())
                 : steps.announce(action, cost.download, staging.disk(), site_.root);
  try {
    std::atomic<uint64_t> shown = 0;
    staging.copy_local([&](uint64_t done, uint64_t total) {
      job_.check_stop();
      if (shown.exchange(done / kProgressStep) != done / kProgressStep) job_.progress("Copying", done, total);
    });
    steps.fetch(pick, std::move(cost.lacking), kCommandRank.urgency, &staging);
    // What turned out not to be on this machine was not counted.
    while (staging.admit_failed_copies()) steps.fetch(pick, kCommandRank.urgency, &staging);
    staging.seal();
  } catch (const Error& error) {
    if (error.fault() != Fault::no_space) throw;
    fail(Fault::no_space, "the disk of {} filled up; this needs {} in all, so free some space and run it again",
         site_.root, format_size(staging.disk()));
  }
}

bool Placement::is_in_use() const {
  std::vector<std::string_view> paths;
  for (size_t i = 0; i < wanted_.size(); ++i) {
    if (wanted_.step(i) == Step::replace || wanted_.step(i) == Step::patch) paths.push_back(wanted_.files().path(i));
  }
  for (const uint32_t i : survey_.leaving.entries) paths.push_back(survey_.leaving.record.path(i));
  std::atomic<bool> busy = false;
  parallel_over_files(paths.size(), [&](size_t i) {
    if (!busy && is_busy(site_.at(paths[i]))) busy = true;
  });
  return busy;
}

}  // namespace sprout::downloader
