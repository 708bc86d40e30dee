#include "downloader/jobs/real_files.hpp"

#include "downloader/apply/switching.hpp"
#include "downloader/jobs/file_list.hpp"
#include "downloader/jobs/placement.hpp"

namespace sprout::downloader {
namespace {

constexpr std::chrono::milliseconds kGamePoll{200};
constexpr int kAttempts = 3;

using ChangeState = std::function<void(InstallState&)>;

bool is_plain(const Install& install) { return install.state().mode == InstallMode::plain; }

uint64_t selection_checksum(const Install& install) {
  if (!is_plain(install)) return 0;
  const Settings settings = load_settings(install.paths());
  return checksum(to_text(Json::array({settings.tags, settings.skipped_tags})));
}

// No game starts while the result is held.
os::File wait_for_game(Job& job, const std::function<bool()>& in_use) {
  for (bool told = false;; told = true) {
    if (os::File lock(job.install().paths().play_lock(), os::Open::edit_or_create);
        lock.try_lock(os::Lock::exclusive) && !in_use()) {
      return lock;
    }
    if (!told) job.tell("The game is running. The new files are ready, and are put in place when it ends.");
    job.sleep(kGamePoll);
  }
}

// The journal counts only while the state says `switching`, so saving the state is what commits to it.
bool complete_switch(Job& job, Journal& journal, Leaving leaving) {
  const Site site = Site::of(job.install().paths());
  const bool sound = carry_out(site, journal, std::move(leaving), teller(job));
  job.install().change_state([](InstallState& state) { state.switching.reset(); });
  tidy(site);
  return sound;
}

void finish_locked(Job& job) {
  if (!job.install().state().switching) return;
  // If it is lost, the next placement finds out what each file holds.
  const Site site = Site::of(job.install().paths());
  const std::optional<PlacedFiles> saved = load_placed(site.journal());
  if (!saved) return;
  job.tell("Finishing an update that was interrupted.");
  const os::File no_game = wait_for_game(job, [] { return false; });
  Journal journal(*saved);
  complete_switch(job, journal, find_leaving(site, *saved));
}

// Whether a switch was done, but cut short before it tidied up.
bool is_untidy(const Install& install) {
  const Site site = Site::of(install.paths());
  const std::optional<os::FileInfo> journal = os::info(site.journal());
  if (!journal || install.state().switching) return false;
  const std::optional<os::FileInfo> record = os::info(site.record());
  return record && record->modified >= journal->modified;
}

Placement plan(Job& job, ReleaseDownload& steps, Scrutiny scrutiny) {
  Install& install = job.install();
  const uint64_t selection = selection_checksum(install);
  RecordCheck check(Site::of(install.paths()), scrutiny, job.stop());
  if (is_plain(install)) steps.fetch_trees();
  PlacedFiles wanted = is_plain(install) ? list_picked(steps, steps.selected(Depth::all))
                                         : list_on_disk(steps, install.store().reader());
  wanted.summary.selection = selection;
  return {job, check, wanted};
}

// Returns whether the files now match the release.
bool apply(Job& job, ReleaseDownload& steps, Placement& placement, const std::string& action,
           const ChangeState& change) {
  Install& install = job.install();
  const Site site = Site::of(install.paths());
  const ReleaseDownload::Pick on_disk = [](const Entry& entry) {
    return entry.on_disk ? std::optional<size_t>(0) : std::nullopt;
  };
  placement.stage(steps, is_plain(install) ? steps.selected(Depth::all) : on_disk, is_plain(install) ? action : "");
  install.store().sync();
  const os::File no_game = wait_for_game(job, [&] { return placement.is_in_use(); });
  placement.journal().save(site.journal());
  install.change_state([&](InstallState& state) {
    change(state);
    state.switching = InstalledRelease{steps.release().ref()};
  });
  for (const std::string& path : placement.edited())
    job.tell(fmt::format("{} had been changed, and is restored.", path));
  return complete_switch(job, placement.journal(), placement.take_leaving());
}

// Returns the paths that changed, if it looked at every byte.
std::vector<std::string> place(Job& job, ReleaseDownload& steps, Scrutiny scrutiny, const std::string& action,
                               const ChangeState& change) {
  Install& install = job.install();
  const Site site = Site::of(install.paths());
  finish_locked(job);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Placement placement = plan(job, steps, scrutiny);
    if (placement.has_changes()) {
      std::vector<std::string> changes = scrutiny == Scrutiny::bytes ? placement.changes() : std::vector<std::string>();
      if (apply(job, steps, placement, action, change)) return changes;
      continue;
    }
    if (is_plain(install) || placement.journal().size() > 0 || os::info(site.record())) {
      install.store().sync();
      save_record(site, placement.journal());
    }
    install.change_state([&](InstallState& state) {
      change(state);
      state.switching.reset();
    });
    tidy(site);
    return {};
  }
  fail(Fault::busy, "another program keeps changing the files in {}; close it and run 'sprout update'", site.root);
}

// A store install has few real files, and cannot start without them.
bool look_untouched(const Site& site) {
  const PlacedFiles placed = load_placed(site.record()).value_or(PlacedFiles());
  for (size_t i = 0; i < placed.size(); ++i) {
    const PlacedEntry entry = placed[i];
    const std::optional<os::FileInfo> info = os::info(site.at(entry.path));
    if (!info || info->kind != entry.kind) return false;
    if (entry.kind == os::FileKind::file && !(entry.stamp.vouches_for(*info) && entry.stamp.mode == info->mode))
      return false;
  }
  return true;
}

void list_left(const Site& site, const std::string& folder, std::vector<std::string>& left) {
  const std::vector<std::string> names = os::list(site.at(folder));
  if (names.empty() && !folder.empty()) left.push_back(folder);
  for (const std::string& name : names) {
    const std::string path = join(folder, name);
    if (path == kOwnFolder) continue;
    const std::optional<os::FileInfo> info = os::info(site.at(path));
    const bool open = info && info->kind == os::FileKind::folder && (info->mode & Ground::kToRead) == Ground::kToRead;
    open ? list_left(site, path, left) : left.push_back(path);
  }
}

}  // namespace

void place_release(Job& job, ReleaseDownload& steps, const std::string& action, const ChangeState& change) {
  place(job, steps, Scrutiny::stamps, action, change);
}

bool finish_switch(Job& job) {
  const bool switching = job.install().state().switching.has_value();
  if (!switching && !is_untidy(job.install())) return false;
  const auto changing = job.lock_changes();
  finish_locked(job);
  if (is_untidy(job.install())) tidy(Site::of(job.install().paths()));
  return switching && is_placed(job.install(), job.install().state().current->ref.release);
}

bool is_placed(const Install& install, const Hash& release) {
  const InstallState state = install.state();
  if (state.switching) return false;
  const std::optional<PlacedSummary> summary = load_placed_summary(Site::of(install.paths()).record());
  if (summary) return summary->release == release && summary->selection == selection_checksum(install);
  return !is_plain(install) && state.current && install.open(state.current->ref.layout)->release().on_disk_files == 0;
}

void ready_real_files(Job& job, const ReleaseRef& ref) {
  Install& install = job.install();
  const Site site = Site::of(install.paths());
  const auto is_ready = [&] {
    const std::optional<PlacedSummary> summary = load_placed_summary(site.record());
    if (!summary) return is_placed(install, ref.release);
    // A new choice of tags waits for `update`.
    return !install.state().switching && summary->release == ref.release && (is_plain(install) || look_untouched(site));
  };
  finish_switch(job);
  if (is_ready()) return;
  const auto changing = job.lock_changes();
  const InstallState state = install.state();
  // The launcher asks again if an update has overtaken it.
  if (is_ready() || (state.current->ref != ref && !(state.fallback && state.fallback->ref == ref))) return;
  ReleaseDownload steps(job, install.open(ref.layout), kCommandRank);
  place(job, steps, Scrutiny::stamps, "Restoring", [](InstallState&) {});
}

std::vector<std::string> mend_real_files(Job& job) {
  Install& install = job.install();
  const auto changing = job.lock_changes();
  ReleaseDownload steps(job, install.open(current_release(install.paths(), install.state()).ref.layout), kCommandRank);
  return place(job, steps, Scrutiny::bytes, "Repairing", [](InstallState&) {});
}

std::vector<std::string> remove_real_files(const InstallPaths& paths) {
  const Site site = Site::of(paths);
  const os::File no_game(paths.play_lock(), os::Open::edit_or_create);
  if (!no_game.try_lock(os::Lock::exclusive)) fail(Fault::busy, "the game in {} is running; close it first", site.root);
  // In the middle of a switch, a file may be either release's, or be half patched.
  if (const std::optional<PlacedFiles> saved = load_placed(site.journal()); saved && load_state(paths).switching) {
    Journal journal(*saved);
    carry_out(site, journal, find_leaving(site, *saved), [](const std::string&) {});
  }
  tidy(site);
  remove_placed(site, load_placed(site.record()).value_or(PlacedFiles()));
  os::remove(site.record());
  std::vector<std::string> left;
  list_left(site, "", left);
  std::ranges::sort(left);
  return left;
}

}  // namespace sprout::downloader
