#include "downloader/apply/journal.hpp"

#include <algorithm>

#include "core/crypto/sha256.hpp"

namespace sprout::downloader {

Journal::Journal(PlacedFiles files) : files_(std::move(files)), marks_(files_.size()) {
  ParentFinder parent_of_entry(files_);
  for (size_t i = 0; i < size(); ++i) {
    PlacedEntry entry = files_[i];
    marks_[i] = {.step = entry.step, .kind = entry.kind};
    set_stamp(i, entry.stamp);
    if (entry.step == Step::patch) set_patched(i, std::move(entry.patched));
    if (entry.step == Step::with_folder) add_with_folder(i, parent_of_entry(i).value_or(i));
  }
}

PlacedEntry Journal::operator[](size_t index) const {
  PlacedEntry entry = files_[index];
  entry.stamp = stamp(index);
  entry.step = step(index);
  entry.patched = entry.step == Step::patch ? patched_.at(index) : std::vector<Range>();
  return entry;
}

Stamp Journal::stamp(size_t index) const {
  const Mark& mark = marks_[index];
  return {mark.size, mark.modified, mark.id, mark.mode};
}

size_t Journal::count(Step step) const { return static_cast<size_t>(std::ranges::count(marks_, step, &Mark::step)); }

void Journal::set_stamp(size_t index, const Stamp& stamp) {
  Mark& mark = marks_[index];
  std::tie(mark.size, mark.modified, mark.id) = std::tie(stamp.size, stamp.modified, stamp.id);
  mark.mode = static_cast<uint16_t>(stamp.mode);
}

void Journal::set_patched(size_t index, std::vector<Range> ranges) {
  set_step(index, Step::patch);
  patched_[index] = std::move(ranges);
}

void Journal::add_with_folder(size_t index, size_t folder) {
  const uint16_t outer = marks_[folder].moved_size;
  marks_[index].moved_size = outer > 0 ? outer : static_cast<uint16_t>(files_.path(folder).size());
  set_step(index, Step::with_folder);
}

std::string Journal::staged(const Site& site, size_t index) const {
  const std::string_view path = files_.path(index);
  const std::string_view moved = step(index) == Step::with_folder ? path.substr(0, marks_[index].moved_size) : path;
  // The files of a folder are asked for one after another.
  thread_local std::pair<std::string, std::string> last;
  if (last.first != moved) last = {std::string(moved), to_hex(sha256(moved).view().substr(0, 16))};
  return fmt::format("{}/{}{}", site.staging(), last.second, path.substr(moved.size()));
}

void Journal::save(const std::string& path) const {
  save_placed(path, files_.summary, size(), [&](size_t i) { return (*this)[i]; });
}

}  // namespace sprout::downloader
