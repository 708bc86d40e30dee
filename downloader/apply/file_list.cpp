#include "downloader/apply/file_list.hpp"

#include <unordered_set>

#include "core/links.hpp"

namespace sprout::downloader {
namespace {

PlacedEntry to_placed(const Manifest& manifest, const Entry& entry) {
  PlacedEntry placed{entry.path(), entry.kind, entry.mode, std::string(entry.link_target)};
  if (entry.kind == os::FileKind::file) placed.chunks = manifest.chunks(entry);
  placed.chunks.shrink_to_fit();
  return placed;
}

void put_in_order(PlacedFiles& list) {
  std::ranges::sort(list.entries, {}, &PlacedEntry::path);
  list.summary.bytes = 0;
  for (const PlacedEntry& entry : list.entries) list.summary.bytes += entry.size();
}

std::optional<std::string> follow(const PlacedFiles& list, const std::string& path) {
  return follow_within(path, [&](const std::string& step) -> std::optional<std::string> {
    const PlacedEntry* entry = list.find(step);
    if (entry == nullptr || entry->kind != os::FileKind::link) return std::nullopt;
    return entry->link_target;
  });
}

bool is_allowed(const Site& site, std::string_view path) {
  return is_placeable(path) && fold(take_name(path)) != name_of(site.own);
}

std::optional<std::string> objection(const PlacedFiles& list, const Site& site, const PlacedEntry& entry) {
  if (!is_allowed(site, entry.path)) return "that is not a place for a game's files";
  if (list.find(entry.path) != &entry) return "it is listed twice";
  if (const std::string_view parent = parent_of(entry.path); !parent.empty()) {
    const PlacedEntry* folder = list.find(parent);
    if (folder == nullptr || folder->kind != os::FileKind::folder) return "it does not lie in a folder";
  }
  if (entry.kind != os::FileKind::link) return std::nullopt;
  if (entry.link_target.empty() || entry.link_target.find('\0') != std::string::npos) return "its target is no path";
  const std::optional<std::string> target = follow(list, entry.path);
  if (!target || !(target->empty() || is_allowed(site, *target))) return "it is a link that leads out of the game";
  return std::nullopt;
}

class LinkCopier {
 public:
  LinkCopier(const PlacedFiles& list, const Tell& tell) : list_(list), tell_(tell) {}

  std::vector<PlacedEntry> run() {
    for (const PlacedEntry& entry : list_.entries) copy(entry, entry.path);
    return std::move(copies_);
  }

 private:
  void copy(const PlacedEntry& entry, const std::string& path) {
    if (entry.kind == os::FileKind::link) return copy_target(entry, path);
    bytes_ += entry.size();
    if (copies_.size() == kMaxFiles || bytes_ > kMaxReleaseSize || path.size() > kMaxPathSize) {
      fail(Fault::invalid, "links cannot be made here, and copies in their place would be too many, at {}", path);
    }
    copies_.emplace_back(entry).path = path;
  }

  void copy_target(const PlacedEntry& link, const std::string& path) {
    const PlacedEntry* target = list_.find(follow(list_, link.path).value_or(""));
    open_links_.push_back(link.path);
    const auto holds_open_link = [&](std::string_view open) { return is_within(open, target->path); };
    if (target == nullptr || std::ranges::any_of(open_links_, holds_open_link)) {
      tell_(
          fmt::format("Links cannot be made here, and {} leads to nothing that can be copied; it is left out.", path));
    } else {
      copy(*target, path);
      const std::string prefix = target->path + '/';
      for (auto below = std::ranges::lower_bound(list_.entries, prefix, {}, &PlacedEntry::path);
           below != list_.entries.end() && below->path.starts_with(prefix); ++below) {
        copy(*below, join(path, below->path.substr(prefix.size())));
      }
    }
    open_links_.pop_back();
  }

  const PlacedFiles& list_;
  const Tell& tell_;
  std::vector<std::string_view> open_links_;
  std::vector<PlacedEntry> copies_;
  uint64_t bytes_ = 0;
};

}  // namespace

PlacedFiles list_picked(ReleaseDownload& steps, const ReleaseDownload::Pick& pick) {
  PlacedFiles list{{steps.release().ref().release}};
  const Manifest manifest = steps.release().manifest(steps.loader());
  manifest.walk([&](const Entry& entry) {
    if (entry.kind == os::FileKind::folder || pick(entry)) list.entries.push_back(to_placed(manifest, entry));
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
  for (const std::string& path : paths) {
    if (const std::optional<Entry> entry = manifest.find(path)) list.entries.push_back(to_placed(manifest, *entry));
  }
  put_in_order(list);
  return list;
}

void check_list(const PlacedFiles& list, const Site& site, std::string_view platform) {
  std::unordered_set<std::string> folded;
  for (const PlacedEntry& entry : list.entries) {
    if (const auto why = objection(list, site, entry)) {
      fail(Fault::corrupt, "the release holds {}, but {}; tell the game's publisher", entry.path, *why);
    }
    if (platform != "windows") continue;
    // Split at '/' alone, so that a backslash is objected to.
    auto why = windows_objection(std::string_view(entry.path).substr(entry.path.rfind('/') + 1));
    if (!folded.insert(fold(entry.path)).second) why = "another name differs from it only in case";
    if (why) fail(Fault::invalid, "Windows cannot hold {}, as {}; tell the game's publisher", entry.path, *why);
  }
}

void copy_links(PlacedFiles& list, const Tell& tell) {
  list.entries = LinkCopier(list, tell).run();
  put_in_order(list);
}

}  // namespace sprout::downloader
