#include "downloader/apply/journal.hpp"

#include <algorithm>
#include <atomic>

#include "core/files.hpp"
#include "core/parallel.hpp"
#include "downloader/apply/contents.hpp"
#include "downloader/apply/survey.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kCopySize = 1 << 20;
constexpr size_t kLongestKeptName = 240;  // with its ending, within what file systems allow

// Freeing a file's room may wait for the disk, or for a virus scanner, and those waits overlap.
size_t threads_to_free(size_t files) { return std::min<size_t>(1 + files / 8, 32); }

// Returns false for a file that the player edited, which stays.
bool remove_entry(const Site& site, Ground& ground, const PlacedEntry& placed) {
  const std::string path = site.at(placed.path);
  const std::optional<os::FileInfo> info = ground.info(placed.path);
  if (!info || info->kind != placed.kind) return true;
  if (placed.kind == os::FileKind::folder) {
    os::remove_folder(path);
  } else if (is_untouched(path, *info, placed)) {
    os::remove(path);
  } else {
    return placed.kind != os::FileKind::file;
  }
  return true;
}

// The entries are in the list's order. Returns the paths of the files that stay.
std::vector<std::string> remove_entries(const Site& site, std::span<const PlacedEntry> entries) {
  Ground ground(site, Ground::kToChange);
  std::vector<char> stays(entries.size());
  const auto remove_unless_folder = [&](size_t i) {
    if (entries[i].kind != os::FileKind::folder) stays[i] = remove_entry(site, ground, entries[i]) ? 0 : 1;
  };
  parallel_for(entries.size(), remove_unless_folder, threads_to_free(entries.size()));
  std::vector<std::string> staying;
  for (size_t i = entries.size(); i-- > 0;) {
    if (entries[i].kind == os::FileKind::folder) remove_entry(site, ground, entries[i]);
    if (stays[i] != 0) staying.push_back(entries[i].path);
  }
  return staying;
}

void copy_ranges(const os::File& staged, const os::File& target, std::span<const Range> ranges) {
  Bytes bytes;
  uint64_t from = 0;
  for (const Range& range : ranges) {
    for (uint64_t offset = range.begin; offset < range.end; offset += bytes.size(), from += bytes.size()) {
      bytes.resize(static_cast<size_t>(std::min<uint64_t>(kCopySize, range.end - offset)));
      staged.read_at(from, bytes);
      target.write_at(offset, bytes);
    }
  }
}

void sync_paths(const Site& site, std::span<const PlacedEntry> entries,
                const std::function<bool(const PlacedEntry&)>& pick) {
  Ground ground(site, 0);
  std::vector<std::string> paths;
  for (const PlacedEntry& entry : entries) {
    if (pick(entry) && ground.is_folder(parent_of(entry.path))) paths.push_back(site.at(entry.path));
  }
  os::sync_many(site.root, paths);
}

bool is_any(const PlacedEntry& /*entry*/) { return true; }
bool changes(const PlacedEntry& entry) { return entry.step != Step::keep; }

class Switcher {
 public:
  Switcher(const Site& site, PlacedFiles& journal, const Tell& tell) : site_(site), journal_(journal), tell_(tell) {}

  bool run() {
    clear_the_way();
    // Links come last and each stage looks afresh, so that even where names ignore case nothing passes through one.
    for (const os::FileKind kind : {os::FileKind::folder, os::FileKind::file, os::FileKind::link}) {
      Ground ground(site_, Ground::kToChange);
      const auto step = [&](size_t i) {
        if (PlacedEntry& entry = journal_.entries[i]; entry.kind == kind && changes(entry)) take_step(ground, entry);
      };
      const auto replaced = std::ranges::count(journal_.entries, Step::replace, &PlacedEntry::step);
      parallel_for(journal_.entries.size(), step, kind == os::FileKind::file ? threads_to_free(replaced) : 1);
    }
    give_folders_their_modes();
    sync_paths(site_, journal_.entries, changes);
    return sound_;
  }

 private:
  // Marked as done, as an old name may be a new file's too where names ignore case.
  void clear_the_way() {
    const std::string marker = join(site_.staging(), "cleared");
    if (os::info(marker)) return;
    std::vector<PlacedEntry> leaving = load_placed(site_.record()).value_or(PlacedFiles()).entries;
    std::erase_if(leaving, [&](const PlacedEntry& placed) { return !is_leaving(placed, journal_); });
    if (leaving.empty()) return;
    for (const std::string& path : remove_entries(site_, leaving)) set_aside(path);
    sync_paths(site_, leaving, is_any);
    make_folders(site_.staging());
    replace_file(marker, "");
  }

  void set_aside(const std::string& path) {
    std::string name(name_of(path).substr(0, kLongestKeptName));
    while (!is_utf8(name)) name.pop_back();
    const std::string stem = join(parent_of(path), name) + ".yours";
    std::string kept = stem;
    for (int number = 2; journal_.find(kept) != nullptr || !os::rename_if_free(site_.at(path), site_.at(kept));) {
      kept = fmt::format("{}-{}", stem, number++);
    }
    const std::lock_guard lock(telling_);
    tell_(fmt::format("Your own {} was in the way, and is kept as {}.", path, kept));
  }

  void take_step(Ground& ground, PlacedEntry& entry) {
    if (!ground.is_folder(parent_of(entry.path))) return spoil(entry);
    if (entry.step == Step::add && entry.kind == os::FileKind::file && move_in_if_free(entry)) return;
    const std::string path = site_.at(entry.path);
    const std::optional<os::FileInfo> info = os::info(path);
    if (entry.kind == os::FileKind::file) return take_file_step(entry, info);
    if (info && (entry.kind == os::FileKind::folder ? info->kind == entry.kind : is_untouched(path, *info, entry)))
      return;
    if (info) set_aside(entry.path);
    if (!(entry.kind == os::FileKind::folder ? os::make_folder(path) : os::make_link(path, entry.link_target))) {
      spoil(entry);
    }
  }

  // All that a first install needs, in one system call.
  bool move_in_if_free(const PlacedEntry& entry) const try {
    return os::rename_if_free(site_.staged(entry.path), site_.at(entry.path));
  } catch (const Error& error) {
    if (error.fault() != Fault::not_found) throw;
    return false;
  }

  void take_file_step(PlacedEntry& entry, const std::optional<os::FileInfo>& info) {
    const std::string path = site_.at(entry.path);
    const bool is_file = info && info->kind == os::FileKind::file;
    if (entry.step == Step::set_mode) {
      if (!is_file) return spoil(entry);
      entry.stamp.mode = give_mode(path, entry.mode).mode;
    } else if (!os::info(site_.staged(entry.path))) {  // an earlier run moved it
      if (!is_file || !(entry.step == Step::patch ? holds(path, entry.chunks) : is_untouched(path, *info, entry)))
        spoil(entry);
    } else if (entry.step == Step::patch) {
      is_file && info->links == 1 ? patch(entry, *info) : spoil(entry);
    } else {
      if (info && !(is_file && entry.step == Step::replace)) set_aside(entry.path);
      os::rename(site_.staged(entry.path), path);
    }
  }

  void patch(PlacedEntry& entry, const os::FileInfo& info) {
    const std::string path = site_.at(entry.path);
    const bool as_surveyed = entry.stamp.vouches_for(info);
    give_mode(path, info.mode | 0600);
    {
      const os::File target(path, os::Open::edit);
      copy_ranges(os::File(site_.staged(entry.path), os::Open::read), target, entry.patched);
      target.resize(entry.size());
    }
    entry.stamp = give_mode(path, entry.mode);
    if (!as_surveyed && !holds(path, entry.chunks)) spoil(entry);
  }

  void spoil(PlacedEntry& entry) {
    entry.stamp = {};
    sound_ = false;
  }

  // The deepest first, as a mode may bar the way in.
  void give_folders_their_modes() {
    Ground ground(site_, Ground::kToRead);
    for (auto entry = journal_.entries.rbegin(); entry != journal_.entries.rend(); ++entry) {
      if (entry->kind != os::FileKind::folder) continue;
      if (!ground.is_folder(entry->path)) {
        spoil(*entry);
        continue;
      }
      entry->stamp = give_mode(site_.at(entry->path), entry->mode);
    }
  }

  const Site& site_;
  PlacedFiles& journal_;
  const Tell& tell_;
  std::mutex telling_;
  std::atomic<bool> sound_ = true;
};

}  // namespace

bool take_steps(const Site& site, PlacedFiles& journal, const Tell& tell) {
  return Switcher(site, journal, tell).run();
}

bool carry_out(const Site& site, PlacedFiles& journal, const Tell& tell) {
  const bool sound = take_steps(site, journal, tell);
  if (!sound) journal.summary.release = {};
  save_record(site, journal);
  return sound;
}

void save_record(const Site& site, PlacedFiles& placed) {
  for (PlacedEntry& entry : placed.entries) {
    entry.step = Step::keep;
    entry.patched.clear();
  }
  save_placed(site.record(), placed);
}

// The journal goes last, as it is what tells the next run that this was cut short.
void tidy(const Site& site) {
  if (os::info(site.staging())) {
    remove_tree(site.staging());
    os::sync_folder(site.own);
  }
  os::remove(site.journal());
}

void remove_placed(const Site& site, const PlacedFiles& placed) {
  remove_entries(site, placed.entries);
  sync_paths(site, placed.entries, is_any);
}

}  // namespace sprout::downloader
