#pragma once

#include <set>

#include "core/config/config.hpp"

namespace sprout::ops {

// By which a file is seen to have changed.
struct Stamp {
  uint64_t size = 0;
  int64_t modified = 0;
  uint64_t id = 0;

  static Stamp of(const os::FileInfo& info) { return {info.size, info.modified, info.id}; }
  bool operator==(const Stamp&) const = default;
};

// What the publisher knows of an entry, besides what the manifest will say. It points into the Config.
struct Source {
  Stamp info;                      // when it was scanned
  const Rule* stand_in = nullptr;  // the rule that gives it a ladder
  size_t stand_in_depth = 0;       // how many of the path's names that rule's pattern spelled out
  const Rule* group = nullptr;
  std::vector<const Rule*> needs;
  std::optional<bool> on_disk;  // as the rules have it
  bool program = false;         // or a library
  bool launched = false;        // a launch command, or a link on the way to one
};

struct Build {
  std::string root;
  Lookup lookup = Lookup::exact;
  std::vector<EntryDraft> entries;  // ascend by entry_key
  std::vector<Source> sources;      // one for each entry

  std::optional<size_t> find(std::string_view path) const;
  // Where an entry lies on this machine.
  std::string path_of(size_t entry) const;
  // Fails unless the file still is as it was scanned.
  void check_unchanged(size_t entry) const;
  [[noreturn]] void fail_changed(size_t entry) const;
};

// Whether only players who pick one of its tags get it.
bool is_optional(const EntryDraft& entry, const Config& config);

}  // namespace sprout::ops
