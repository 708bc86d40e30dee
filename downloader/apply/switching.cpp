#include "downloader/apply/switching.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/files.hpp"
#include "core/os/replace.hpp"
#include "core/parallel.hpp"
#include "downloader/apply/contents.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kCopySize = 1 << 20;
constexpr size_t kWorthAThread = 500;     // entries that need only a look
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

// Returns the paths of the files that stay.
std::vector<std::string_view> remove_entries(const Site& site, const Leaving& leaving) {
  Ground ground(site, Ground::kToChange);
  const auto is_folder = [&](size_t i) { return leaving.record.head(leaving.entries[i]).kind == os::FileKind::folder; };
  const auto remove = [&](size_t i) { return remove_entry(site, ground, leaving.record[leaving.entries[i]]); };
  std::vector<char> stays(leaving.entries.size());
  parallel_in_runs(
      stays.size(), [&](size_t i) { stays[i] = is_folder(i) || remove(i) ? 0 : 1; }, threads_to_free(stays.size()));
  std::vector<std::string_view> staying;
  for (size_t i = stays.size(); i-- > 0;) {
    if (is_folder(i)) remove(i);
    if (stays[i] != 0) staying.push_back(leaving.record.path(leaving.entries[i]));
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

// `path_of` gives nothing for an entry that is left out.
void sync_paths(const Site& site, size_t count, const std::function<std::string_view(size_t)>& path_of) {
  Ground ground(site, 0);
  sync_each(site.root, count, [&](size_t i) {
    const std::string_view path = path_of(i);
    return !path.empty() && ground.is_folder(parent_of(path)) ? site.at(path) : "";
  });
}

void sync_removed(const Site& site, const Leaving& leaving) {
  sync_paths(site, leaving.entries.size(), [&](size_t i) { return leaving.record.path(leaving.entries[i]); });
}

class Switcher {
 public:
  Switcher(const Site& site, Journal& journal, const Tell& tell) : site_(site), journal_(journal), tell_(tell) {}

  bool run(const Leaving& leaving) {
    clear_the_way(leaving);
    const size_t threads = std::max(threads_to_free(journal_.count(Step::replace)),
                                    std::min(core_count(), journal_.count(Step::with_folder) / kWorthAThread));
    // Links come last and each stage looks afresh, so that even where names ignore case nothing passes through one.
    for (const os::FileKind kind : {os::FileKind::folder, os::FileKind::file, os::FileKind::link}) {
      std::vector<uint32_t> entries;
      for (uint32_t i = 0; i < journal_.size(); ++i) {
        if (journal_.kind(i) == kind && changes(i)) entries.push_back(i);
      }
      Ground ground(site_, Ground::kToChange);
      parallel_in_runs(
          entries.size(), [&](size_t i) { take_step(ground, entries[i]); }, kind == os::FileKind::file ? threads : 1);
    }
    give_folders_their_modes();
    sync_paths(site_, journal_.size(), [&](size_t i) { return is_unsynced(i) ? journal_.files().path(i) : ""; });
    return sound_;
  }

 private:
  bool changes(size_t index) const { return journal_.step(index) != Step::keep; }

  // A file that came with its folder was synced when it was staged, and the folder's sync covers its name.
  bool is_unsynced(size_t index) const {
    return changes(index) && !(journal_.step(index) == Step::with_folder && journal_.kind(index) == os::FileKind::file);
  }

  // Marked as done, as an old name may be a new file's too where names ignore case.
  void clear_the_way(const Leaving& leaving) {
    const std::string marker = join(site_.staging(), "cleared");
    if (leaving.entries.empty() || os::info(marker)) return;
    for (const std::string_view path : remove_entries(site_, leaving))
      set_aside(path, "is a changed copy of a file that the game no longer has");
    sync_removed(site_, leaving);
    make_folders(site_.staging());
    replace_file(marker, "");
  }

  void set_aside(std::string_view path, std::string_view why = "was in the way") {
    std::string name(name_of(path).substr(0, kLongestKeptName));
    while (!is_utf8(name)) name.pop_back();
    const std::string stem = join(parent_of(path), name) + ".yours";
    std::string kept = stem;
    for (int number = 2; journal_.files().find(kept) || !os::rename_if_free(site_.at(path), site_.at(kept));) {
      kept = fmt::format("{}-{}", stem, number++);
    }
    const std::lock_guard lock(telling_);
    tell_(fmt::format("Your own {} {}, and is kept as {}.", path, why, kept));
  }

  void take_step(Ground& ground, size_t index) {
    const PlacedEntry entry = journal_[index];
    if (!ground.is_folder(parent_of(entry.path))) return spoil(index);
    if (entry.step == Step::add && entry.kind != os::FileKind::link && move_in_if_free(index)) return;
    const std::string path = site_.at(entry.path);
    const std::optional<os::FileInfo> info = os::info(path);
    if (entry.kind == os::FileKind::file) return take_file_step(index, entry, info);
    if (info && (entry.kind == os::FileKind::folder ? info->kind == entry.kind : is_untouched(path, *info, entry)))
      return;
    if (info) set_aside(entry.path);
    const bool made = entry.kind == os::FileKind::folder ? move_in_if_free(index) || os::make_folder(path)
                                                         : os::make_link(path, std::string(entry.link_target));
    if (!made) spoil(index);
  }

  // All that a new file or folder needs, in one system call.
  bool move_in_if_free(size_t index) const try {
    return os::rename_if_free(journal_.staged(site_, index), site_.at(journal_.files().path(index)));
  } catch (const Error& error) {
    // Windows does not move a folder while a virus scanner reads in it. Then its files move one by one.
    const bool held = journal_.kind(index) == os::FileKind::folder && error.fault() == Fault::busy;
    if (error.fault() != Fault::not_found && !held) throw;
    return false;
  }

  void take_file_step(size_t index, const PlacedEntry& entry, const std::optional<os::FileInfo>& info) {
    if (entry.step == Step::with_folder && info && entry.stamp.vouches_for(*info)) return;
    const std::string path = site_.at(entry.path);
    const std::string staged = journal_.staged(site_, index);
    const bool is_file = info && info->kind == os::FileKind::file;
    if (entry.step == Step::set_mode) {
      if (!is_file) return spoil(index);
      Stamp stamp = entry.stamp;
      stamp.mode = give_mode(path, entry.mode).mode;
      journal_.set_stamp(index, stamp);
    } else if (!os::info(staged)) {  // an earlier run moved it
      if (!is_file || !(entry.step == Step::patch ? holds(path, entry.chunks) : is_untouched(path, *info, entry)))
        spoil(index);
    } else if (entry.step == Step::patch) {
      is_file && info->links == 1 ? patch(index, entry, *info) : spoil(index);
    } else {
      if (info && !(is_file && entry.step == Step::replace)) set_aside(entry.path);
      os::replace_among_many(staged, path);
    }
  }

  void patch(size_t index, const PlacedEntry& entry, const os::FileInfo& info) {
    const std::string path = site_.at(entry.path);
    give_mode(path, info.mode | 0600);
    {
      const os::File target(path, os::Open::edit);
      copy_ranges(os::File(journal_.staged(site_, index), os::Open::read), target, entry.patched);
      target.resize(entry.chunks.size);
    }
    journal_.set_stamp(index, give_mode(path, entry.mode));
    if (!entry.stamp.vouches_for(info) && !holds(path, entry.chunks)) spoil(index);
  }

  void spoil(size_t index) {
    journal_.set_stamp(index, {});
    sound_ = false;
  }

  // The deepest first, as a mode may bar the way in.
  void give_folders_their_modes() {
    Ground ground(site_, Ground::kToRead);
    for (size_t i = journal_.size(); i-- > 0;) {
      if (journal_.kind(i) != os::FileKind::folder) continue;
      const PlacedHead entry = journal_.files().head(i);
      ground.is_folder(entry.path) ? journal_.set_stamp(i, give_mode(site_.at(entry.path), entry.mode)) : spoil(i);
    }
  }

  const Site& site_;
  Journal& journal_;
  const Tell& tell_;
  std::mutex telling_;
  std::atomic<bool> sound_ = true;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): it lets go of the old record, which may be mapped
bool take_steps(const Site& site, Journal& journal, Leaving leaving, const Tell& tell) {
  return Switcher(site, journal, tell).run(leaving);
}

bool carry_out(const Site& site, Journal& journal, Leaving leaving, const Tell& tell) {
  const bool sound = take_steps(site, journal, std::move(leaving), tell);
  if (!sound) journal.summary().release = {};
  save_record(site, journal);
  return sound;
}

void save_record(const Site& site, Journal& placed) {
  for (size_t i = 0; i < placed.size(); ++i) placed.set_step(i, Step::keep);
  placed.save(site.record());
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
  Leaving all{placed, std::vector<uint32_t>(placed.size())};
  std::iota(all.entries.begin(), all.entries.end(), 0);
  remove_entries(site, all);
  sync_removed(site, all);
}

}  // namespace sprout::downloader
