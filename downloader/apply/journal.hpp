#pragma once

#include <map>

#include "downloader/apply/site.hpp"

namespace sprout::downloader {

// A list of real files, with the step that puts each in place and how it then looks. Several threads may set the
// stamps and steps of different entries.
class Journal {
 public:
  // Starts with the list's own stamps and steps.
  explicit Journal(PlacedFiles files);

  // Its stamps and steps are those that this started with.
  const PlacedFiles& files() const { return files_; }
  PlacedSummary& summary() { return files_.summary; }
  size_t size() const { return marks_.size(); }
  PlacedEntry operator[](size_t index) const;
  os::FileKind kind(size_t index) const { return marks_[index].kind; }
  Step step(size_t index) const { return marks_[index].step; }
  Stamp stamp(size_t index) const;
  size_t count(Step step) const;

  void set_stamp(size_t index, const Stamp& stamp);
  void set_step(size_t index, Step step) { marks_[index].step = step; }
  // These two are for one thread at a time. A folder comes before what it holds.
  void set_patched(size_t index, std::vector<Range> ranges);
  void add_with_folder(size_t index, size_t folder);

  // Where the entry's new bytes wait, or for a folder its new files.
  std::string staged(const Site& site, size_t index) const;
  void save(const std::string& path) const;

 private:
  // Kept small, as there may be millions.
  struct Mark {
    uint64_t size = 0;
    int64_t modified = 0;
    uint64_t id = 0;
    uint16_t mode = 0;
    uint16_t moved_size = 0;  // with a folder: how much of the path names the outermost one
    Step step = Step::keep;
    os::FileKind kind = os::FileKind::file;
  };

  PlacedFiles files_;
  std::vector<Mark> marks_;
  std::map<size_t, std::vector<Range>> patched_;
};

}  // namespace sprout::downloader
