#include "downloader/apply/survey.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/parallel.hpp"
#include "downloader/apply/contents.hpp"

namespace sprout::downloader {
namespace {

// A smaller file is quickly written anew, which also leaves the old one whole for whoever has it open.
constexpr uint64_t kPatchedFrom = 4'000'000;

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
void consider_patching(PlacedEntry& entry, std::span<const ChunkRef> held) {
  if (entry.size() < kPatchedFrom) return;
  std::vector<Range> ranges = differences(held, entry.chunks);
  uint64_t changed = 0;
  for (const Range& range : ranges) changed += range.size();
  if (changed > entry.size() / 2) return;
  entry.step = Step::patch;
  entry.patched = std::move(ranges);
}

// Some file systems keep other bits than they are given, so what they kept last time is right too.
bool has_right_mode(const os::FileInfo& info, const PlacedEntry& entry, const PlacedEntry* placed) {
  return info.mode == entry.mode ||
         (placed != nullptr && placed->mode == entry.mode && placed->stamp.mode == info.mode);
}

class Surveyor {
 public:
  Surveyor(const Site& site, const PlacedFiles& before, Scrutiny scrutiny, LocalChunks& local)
      : site_(site), before_(before), scrutiny_(scrutiny), local_(local), ground_(site, Ground::kToRead) {}

  void note_leaving(const PlacedEntry& placed) {
    result_.leaving.push_back(placed.path);
    leaving_.insert(fold(placed.path));
    const std::optional<os::FileInfo> info = ground_.info(placed.path);
    if (!info || info->kind != os::FileKind::file) return;
    const std::string path = site_.at(placed.path);
    is_untouched(path, *info, placed) ? local_.add(path, placed.chunks) : local_.add(path, cut_file(path));
  }

  // Thread-safe.
  void choose_step(PlacedEntry& entry) {
    entry.step = Step::add;
    const PlacedEntry* placed = before_.find(entry.path);
    if (placed != nullptr && placed->kind != entry.kind) placed = nullptr;
    // Where names ignore case, what seems to be here may be a file that is about to be removed.
    if (placed == nullptr && !leaving_.empty() && leaving_.contains(fold(entry.path))) return;
    const std::optional<os::FileInfo> info = ground_.info(entry.path);
    if (!info || info->kind != entry.kind) return;
    entry.stamp = Stamp::of(*info);
    const Step kept = has_right_mode(*info, entry, placed) ? Step::keep : Step::set_mode;
    if (entry.kind == os::FileKind::file) return choose_for_file(entry, placed, *info, kept);
    if (entry.kind == os::FileKind::folder) entry.step = kept;
    if (entry.kind == os::FileKind::link && is_untouched(site_.at(entry.path), *info, entry) &&
        (placed == nullptr || placed->link_target == entry.link_target)) {
      entry.step = Step::keep;
    }
  }

  Survey take() {
    std::ranges::sort(result_.edited);
    return std::move(result_);
  }

 private:
  void choose_for_file(PlacedEntry& entry, const PlacedEntry* placed, const os::FileInfo& info, Step kept) {
    const std::string path = site_.at(entry.path);
    const bool trusted = placed != nullptr && scrutiny_ == Scrutiny::stamps && placed->stamp.vouches_for(info);
    const bool intact = trusted || (placed != nullptr && holds(path, placed->chunks));
    const bool unchanged = placed != nullptr && placed->chunks == entry.chunks;
    const bool right = intact ? unchanged : !unchanged && holds(path, entry.chunks);
    const std::vector<ChunkRef> cut = intact || right ? std::vector<ChunkRef>() : cut_file(path);
    std::span<const ChunkRef> held = intact ? placed->chunks : cut;
    if (right) held = entry.chunks;

    // Another name for the same file, such as a backup's, must not see it change.
    const bool alone = info.links == 1;
    if (right) {
      entry.step = kept == Step::keep || alone ? kept : Step::replace;
    } else if (placed != nullptr) {
      entry.step = Step::replace;
      if (alone) consider_patching(entry, held);
    }
    const std::lock_guard lock(mutex_);
    local_.add(path, held);
    if (placed != nullptr && !intact && !right) result_.edited.push_back(entry.path);
  }

  const Site& site_;
  const PlacedFiles& before_;
  Scrutiny scrutiny_;
  LocalChunks& local_;
  Ground ground_;
  std::unordered_set<std::string> leaving_;  // folded
  std::mutex mutex_;
  Survey result_;
};

}  // namespace

bool is_leaving(const PlacedEntry& placed, const PlacedFiles& wanted) {
  const PlacedEntry* next = wanted.find(placed.path);
  return next == nullptr || next->kind != placed.kind || next->link_target != placed.link_target;
}

Survey survey(const Site& site, const PlacedFiles& before, PlacedFiles& wanted, Scrutiny scrutiny, LocalChunks& local,
              const std::stop_token& stop) {
  Surveyor surveyor(site, before, scrutiny, local);
  for (const PlacedEntry& placed : before.entries) {
    if (is_leaving(placed, wanted)) surveyor.note_leaving(placed);
  }
  parallel_for(wanted.entries.size(), [&](size_t i) {
    if (stop.stop_requested()) fail(Fault::cancelled, "the work was cancelled");
    surveyor.choose_step(wanted.entries[i]);
  });
  return surveyor.take();
}

}  // namespace sprout::downloader
