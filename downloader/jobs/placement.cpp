#include "downloader/jobs/placement.hpp"

#include "core/disk_space.hpp"
#include "core/files.hpp"
#include "core/os/process.hpp"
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
  if (info && info->kind == os::FileKind::file) os::File::open_if_exists(path, os::Open::edit);
  return false;
} catch (const Error& error) {
  return error.fault() == Fault::busy;
}

}  // namespace

Placement::Placement(Job& job, Site site, PlacedFiles wanted, Scrutiny scrutiny, LocalChunks local)
    : job_(job), site_(std::move(site)), wanted_(std::move(wanted)), local_(std::move(local)) {
  check_list(wanted_, site_, os::platform());
  if (std::ranges::count(wanted_.entries, os::FileKind::link, &PlacedEntry::kind) > 0 && !can_make_links(site_)) {
    copy_links(wanted_, teller(job));
  }
  survey_ = survey(site_, load_placed(site_.record()).value_or(PlacedFiles()), wanted_, scrutiny, local_, job.stop());
}

std::vector<std::string> Placement::changes() const {
  std::vector<std::string> paths = survey_.leaving;
  for (const PlacedEntry& entry : wanted_.entries) {
    if (entry.step != Step::keep) paths.push_back(entry.path);
  }
  return paths;
}

void Placement::stage(ReleaseDownload& steps, const ReleaseDownload::Pick& pick, const std::string& action) {
  make_folders(site_.staging());
  Staging staging(site_, wanted_, std::move(local_), job_.install().store().reader());
  const uint64_t download = staging.lacks_any() ? steps.cost(pick, &staging).download : 0;
  action.empty() ? require_space(site_.root, staging.disk())
                 : steps.announce(action, download, staging.disk(), site_.root);
  try {
    std::atomic<uint64_t> shown = 0;
    staging.copy_local([&](uint64_t done, uint64_t total) {
      job_.check_stop();
      if (shown.exchange(done / kProgressStep) != done / kProgressStep) job_.progress("Copying", done, total);
    });
    if (staging.lacks_any()) steps.fetch(pick, kCommandRank.urgency, &staging);
    staging.seal();
  } catch (const Error& error) {
    if (error.fault() != Fault::no_space) throw;
    fail(Fault::no_space, "the disk of {} filled up; this needs {} in all, so free some space and run it again",
         site_.root, format_size(staging.disk()));
  }
}

bool Placement::is_in_use() const {
  const auto busy = [&](const std::string& path) { return is_busy(site_.at(path)); };
  return std::ranges::any_of(survey_.leaving, busy) ||
         std::ranges::any_of(wanted_.entries,
                             [&](const PlacedEntry& entry) { return entry.step >= Step::replace && busy(entry.path); });
}

}  // namespace sprout::downloader
