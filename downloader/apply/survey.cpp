#include "downloader/apply/survey.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "downloader/apply/contents.hpp"
#include "downloader/apply/staged_folders.hpp"

namespace sprout::downloader {
namespace {

// A smaller file is quickly written anew, which also leaves the old one whole for whoever has it open.
constexpr uint64_t kPatchedFrom = 4'000'000;
constexpr uint32_t kNone = UINT32_MAX;

// The ranges of `wanted` that `held` does not have at the same offset.
std::vector<Range> differences(std::span<const ChunkRef> held, std::span<const ChunkRef> wanted) {
  std::vector<Range> ranges;
  auto old = held.begin();
  uint64_t old_offset = 0;
  uint64_t offset = 0;
  for (const ChunkRef& chunk : wanted) {
    for (; old != held.end() && old_offset < offset; ++old) old_offset += old->size;
    if (old == held.end() || old_offset != offset || *old != chunk) {
      if (ranges.empty() || ranges.back().end != offset) ranges.push_back({offset, offset});
      ranges.back().end += chunk.size;
    }
    offset += chunk.size;
  }
  return ranges;
}

// Patching writes each changed byte twice, so it pays while under half of them changed.
std::optional<std::vector<Range>> ranges_to_patch(std::span<const ChunkRef> held, const ChunkList& wanted) {
  std::vector<Range> ranges = differences(held, wanted.decode());
  uint64_t changed = 0;
  for (const Range& range : ranges) changed += range.size();
  return changed <= wanted.size / 2 ? std::optional(std::move(ranges)) : std::nullopt;
}

// Some file systems keep other bits than they are given, so what they kept last time is right too.
bool has_right_mode(const os::FileInfo& info, const PlacedEntry& entry, const std::optional<PlacedEntry>& placed) {
  return info.mode == entry.mode || (placed && placed->mode == entry.mode && placed->stamp.mode == info.mode);
}

// Returns what leaves, and calls stays(old index, new index) for each other entry of the record.
Leaving compare(PlacedFiles record, const PlacedFiles& wanted, const std::function<void(size_t, size_t)>& stays) {
  Leaving leaving{std::move(record)};
  for (size_t i = 0, next = 0; i < leaving.record.size(); ++i) {
    const PlacedHead placed = leaving.record.head(i);
    while (next < wanted.size() && wanted.path(next) < placed.path) ++next;
    const PlacedHead entry = next < wanted.size() ? wanted.head(next) : PlacedHead();
    if (entry.path == placed.path && entry.kind == placed.kind) stays(i, next);
    if (entry.path != placed.path || entry.kind != placed.kind || entry.link_target != placed.link_target) {
      leaving.entries.push_back(static_cast<uint32_t>(i));
    }
  }
  return leaving;
}

class Surveyor {
 public:
  Surveyor(RecordCheck& check, Journal& wanted, LocalChunks& local)
      : site_(check.site()),
        wanted_(wanted),
        scrutiny_(check.scrutiny()),
        local_(local),
        wanted_source_(local.add_source(site_, wanted.files())),
        ground_(site_, Ground::kToRead),
        in_record_(wanted.size(), kNone),
        is_right_(wanted.size()) {
    CheckedRecord checked = check.take();
    as_stamped_ = std::move(checked.as_stamped);
    result_.leaving = compare(std::move(checked.record), wanted.files(),
                              [&](size_t old, size_t next) { in_record_[next] = static_cast<uint32_t>(old); });
    if (!result_.leaving.entries.empty()) note_leaving(result_.leaving);
  }

  // Thread-safe.
  void choose_step(size_t index) {
    wanted_.set_step(index, Step::add);
    const PlacedEntry entry = wanted_.files()[index];
    std::optional<PlacedEntry> placed;
    if (in_record_[index] != kNone) placed = result_.leaving.record[in_record_[index]];
    if (placed && as_stamped_[in_record_[index]] != 0 && placed->chunks == entry.chunks && placed->mode == entry.mode) {
      wanted_.set_stamp(index, placed->stamp);
      is_right_[index] = 1;
      return wanted_.set_step(index, Step::keep);
    }
    // Where names ignore case, what seems to be here may be a file that is about to be removed.
    if (!placed && !leaving_.empty() && std::ranges::binary_search(leaving_, checksum(fold(entry.path)))) return;
    const std::optional<os::FileInfo> info = ground_.info(entry.path);
    if (!info || info->kind != entry.kind) return;
    wanted_.set_stamp(index, Stamp::of(*info));
    const Step kept = has_right_mode(*info, entry, placed) ? Step::keep : Step::set_mode;
    if (entry.kind == os::FileKind::file) return choose_for_file(index, entry, placed, *info, kept);
    if (entry.kind == os::FileKind::folder) wanted_.set_step(index, kept);
    if (entry.kind == os::FileKind::link && is_untouched(site_.at(entry.path), *info, entry) &&
        (!placed || placed->link_target == entry.link_target)) {
      wanted_.set_step(index, Step::keep);
    }
  }

  Survey take() {
    for (size_t i = 0; i < is_right_.size(); ++i) {
      if (is_right_[i] != 0) local_.add(wanted_source_, i, wanted_.files()[i].chunks);
    }
    std::ranges::sort(result_.edited);
    return std::move(result_);
  }

 private:
  void note_leaving(const Leaving& leaving) {
    const LocalChunks::Source source = local_.add_source(site_, leaving.record);
    leaving_.resize(leaving.entries.size());
    std::vector<char> untouched(leaving_.size());
    parallel_over_files(leaving_.size(), [&](size_t i) {
      const PlacedEntry placed = leaving.record[leaving.entries[i]];
      leaving_[i] = checksum(fold(placed.path));
      untouched[i] = as_stamped_[leaving.entries[i]];
      const std::optional<os::FileInfo> info = untouched[i] != 0 ? std::nullopt : ground_.info(placed.path);
      if (!info || info->kind != os::FileKind::file) return;
      const std::string path = site_.at(placed.path);
      untouched[i] = is_untouched(path, *info, placed) ? 1 : 0;
      if (untouched[i] != 0) return;
      const std::vector<ChunkRef> held = cut_file(path);
      const std::lock_guard lock(mutex_);
      local_.add(source, leaving.entries[i], held);
    });
    for (size_t i = 0; i < untouched.size(); ++i) {
      if (untouched[i] != 0) local_.add(source, leaving.entries[i], leaving.record[leaving.entries[i]].chunks);
    }
    std::ranges::sort(leaving_);
  }

  void choose_for_file(size_t index, const PlacedEntry& entry, const std::optional<PlacedEntry>& placed,
                       const os::FileInfo& info, Step kept) {
    const bool trusted = placed && scrutiny_ == Scrutiny::stamps && placed->stamp.vouches_for(info);
    const bool intact = trusted || (placed && holds(site_.at(entry.path), placed->chunks));
    const bool unchanged = placed && placed->chunks == entry.chunks;
    const bool right = intact ? unchanged : !unchanged && holds(site_.at(entry.path), entry.chunks);
    // Another name for the same file, such as a backup's, must not see it change.
    const bool alone = info.links == 1;
    if (right) {
      wanted_.set_step(index, kept == Step::keep || alone ? kept : Step::replace);
      is_right_[index] = 1;
      return;
    }

    const std::vector<ChunkRef> held = placed && intact ? placed->chunks.decode() : cut_file(site_.at(entry.path));
    if (placed) wanted_.set_step(index, Step::replace);
    auto ranges =
        placed && alone && entry.chunks.size >= kPatchedFrom ? ranges_to_patch(held, entry.chunks) : std::nullopt;
    const std::lock_guard lock(mutex_);
    if (ranges) wanted_.set_patched(index, std::move(*ranges));
    local_.add(wanted_source_, index, held);
    if (placed && !intact) result_.edited.emplace_back(entry.path);
  }

  const Site& site_;
  Journal& wanted_;
  Scrutiny scrutiny_;
  LocalChunks& local_;
  LocalChunks::Source wanted_source_;
  Ground ground_;
  std::vector<char> as_stamped_;     // for each entry of the record
  std::vector<uint32_t> in_record_;  // for each wanted entry
  std::vector<char> is_right_;       // whether a file holds its wanted bytes; most do, so they take no lock
  std::vector<uint64_t> leaving_;    // checksums of folded paths, ascending
  std::mutex mutex_;
  Survey result_;
};

}  // namespace

Leaving find_leaving(const Site& site, const PlacedFiles& wanted) {
  return compare(load_placed(site.record()).value_or(PlacedFiles()), wanted, [](size_t, size_t) {});
}

Survey survey(RecordCheck& check, Journal& wanted, LocalChunks& local, const std::stop_token& stop) {
  Surveyor surveyor(check, wanted, local);
  parallel_over_files(wanted.size(), [&](size_t i) {
    if (stop.stop_requested()) fail(Fault::cancelled, "the work was cancelled");
    surveyor.choose_step(i);
  });
  add_with_folders(wanted);
  return surveyor.take();
}

}  // namespace sprout::downloader
