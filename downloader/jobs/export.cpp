#include "core/files.hpp"
#include "downloader/apply/switching.hpp"
#include "downloader/jobs/file_list.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/placement.hpp"
#include "downloader/jobs/real_files.hpp"
#include "downloader/jobs/switch_release.hpp"

namespace sprout::downloader {
namespace {

// Only an unfinished export has it.
constexpr const char* kWorkFolder = ".sprout-export";

os::File claim(const Site& site, const InstallPaths& install) {
  if (is_within(site.root, install.own())) fail(Fault::invalid, "{} is Sprout's own; choose another folder", site.root);
  const std::optional<os::FileInfo> work = os::info(site.own);
  if (!(work && work->kind == os::FileKind::folder) && !os::list(site.root).empty()) {
    fail(Fault::invalid, "{} is not empty; choose a new or empty folder", site.root);
  }
  make_folders(site.own);
  os::File lock(join(site.own, "lock"), os::Open::edit_or_create);
  if (!lock.try_lock(os::Lock::exclusive)) fail(Fault::busy, "another export is writing to {}", site.root);
  return lock;
}

LocalChunks installed_chunks(const Site& site) {
  LocalChunks local;
  const PlacedFiles placed = load_placed(site.record()).value_or(PlacedFiles());
  const LocalChunks::Source source = local.add_source(site, placed);
  for (size_t i = 0; i < placed.size(); ++i) {
    const std::optional<os::FileInfo> info = os::info(site.at(placed.path(i)));
    if (info && info->kind == os::FileKind::file) local.add(source, i, placed[i].chunks);
  }
  return local;
}

void fill_store(Job& job, ReleaseDownload& steps, const ReleaseDownload::Pick& pick) {
  steps.fetch_patch();
  steps.fetch_trees();
  const Cost cost = steps.cost(pick);
  if (cost.missing == 0) return;
  steps.announce("Completing", cost.download, cost.disk);
  steps.fetch(pick, cost.lacking, kCommandRank.urgency);
  recount(job.install());
}

}  // namespace

Json export_job(Job& job) {
  Install& install = job.install();
  finish_switch(job);
  const InstallState state = install.state();
  ReleaseDownload steps(job, install.open(current_release(install.paths(), state).ref.layout), kCommandRank);
  const auto out = job.arguments().at("out").get<std::string>();
  const Site site{out, join(out, kWorkFolder)};
  std::optional<os::File> lock = claim(site, install.paths());
  const uint64_t downloaded = install.downloads().figures().downloaded;
  const ReleaseDownload::Pick everything = [](const Entry&) { return std::optional<size_t>(0); };
  state.mode == InstallMode::store ? fill_store(job, steps, everything) : steps.fetch_trees();

  // It needs no journal on disk: a second run adopts the files that the first one placed.
  RecordCheck check(site, Scrutiny::bytes, job.stop());
  Placement placement(job, check, list_picked(steps, everything), installed_chunks(Site::of(install.paths())));
  placement.stage(steps, everything, "Exporting");
  if (!take_steps(site, placement.journal(), placement.take_leaving(), teller(job))) {
    fail(Fault::busy, "another program changed {} during the export; run it again", out);
  }
  lock.reset();
  remove_tree(site.own);
  os::sync_folder(out);
  const Release& release = steps.release().release();
  return {{"name", release.name},
          {"version", release.version},
          {"folder", out},
          {"files", release.files},
          {"size", placement.journal().summary().bytes},
          {"downloaded", install.downloads().figures().downloaded - downloaded}};
}

}  // namespace sprout::downloader
