#include "downloader/apply/engine_files.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "core/install/play_mark.hpp"
#include "downloader/apply/contents.hpp"
#include "downloader/apply/switching.hpp"

namespace sprout::downloader {
namespace {

Site site_in(const InstallPaths& paths, std::string_view release, std::string_view request_name) {
  const std::string folder = join(paths.engine_files(), release);
  return {join(folder, "files"), join(folder, request_name)};
}

PlacedFiles move_unchanged(const Site& from, const PlacedFiles& before, const Site& to, const PlacedFiles& wanted) {
  PlacedFilesWriter moved(to.own);
  Ground ground(from, Ground::kToChange);
  for (size_t i = 0; i < before.size(); ++i) {
    const PlacedEntry placed = before[i];
    const std::optional<size_t> found = wanted.find(placed.path);
    if (placed.kind != os::FileKind::file || !found) continue;
    if (const PlacedEntry next = wanted[*found]; next.kind != placed.kind || next.chunks != placed.chunks) continue;
    const std::optional<os::FileInfo> info = ground.info(placed.path);
    if (!info || !is_untouched(from.at(placed.path), *info, placed)) continue;
    make_folders(to.at(parent_of(placed.path)));
    if (os::rename_if_free(from.at(placed.path), to.at(placed.path))) moved.add(placed);
  }
  return moved.finish();
}

uint64_t size_below(const std::string& path) {
  const os::FileInfo info = os::info(path).value_or(os::FileInfo());
  if (info.kind != os::FileKind::folder) return info.size;
  uint64_t size = 0;
  for (const std::string& name : os::list(path)) size += size_below(join(path, name));
  return size;
}

}  // namespace

Site engine_site(const InstallPaths& paths, const Hash& layout, std::string_view request) {
  return site_in(paths, short_name(layout), fmt::format("{:016x}", checksum(request)));
}

os::File lock_engine_files(const InstallPaths& paths) {
  os::File lock(paths.engine_files() + ".lock", os::Open::edit_or_create);
  lock.lock(os::Lock::exclusive);
  return lock;
}

void inherit_engine_files(const InstallPaths& paths, const Site& site, const PlacedFiles& wanted) {
  if (os::info(site.record())) return;
  for (const std::string& release : os::list(paths.engine_files())) {
    const Site old = site_in(paths, release, name_of(site.own));
    const std::optional<PlacedFiles> before = old.own != site.own ? load_placed(old.record()) : std::nullopt;
    const std::optional<os::File> no_game = before ? exclude_play(paths, release) : std::nullopt;
    if (!no_game) continue;
    save_placed(site.record(), move_unchanged(old, *before, site, wanted));
    remove_placed(old, *before);
    remove_tree(old.own);
    return;
  }
}

void sweep_engine_files(const InstallPaths& paths, Sweep how) {
  const std::vector<std::string> documents = os::list(paths.documents());
  std::set<std::string> releases;
  for (const std::string& folder : {paths.engine_files(), paths.play_marks()}) {
    for (std::string& name : os::list(folder)) releases.insert(std::move(name));
  }
  for (const std::string& release : releases) {
    const bool dropped = std::ranges::none_of(documents, [&](const auto& name) { return name.starts_with(release); });
    if (!dropped && how == Sweep::dropped_releases) continue;
    const os::File lock = lock_engine_files(paths);
    const std::optional<os::File> no_game = exclude_play(paths, release);
    if (!no_game) continue;
    remove_tree(join(paths.engine_files(), release));
    if (dropped) os::remove(no_game->path());
  }
}

uint64_t engine_files_size(const InstallPaths& paths) { return size_below(paths.engine_files()); }

}  // namespace sprout::downloader
