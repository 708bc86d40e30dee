#pragma once

#include <sys/stat.h>
#include <sys/statvfs.h>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "core/format/manifest.hpp"
#include "vfs/folded_names.hpp"
#include "vfs/mount/copies.hpp"

namespace sprout::vfs {

using Attributes = struct stat;

// One of the player's files, open with the game's own flags.
class PlayerFile {
 public:
  PlayerFile(const std::string& path, int flags, mode_t mode);
  PlayerFile(const PlayerFile&) = delete;
  PlayerFile& operator=(const PlayerFile&) = delete;
  ~PlayerFile();

  int descriptor() const { return descriptor_; }

 private:
  friend class PlayerFolder;

  int descriptor_;
  std::atomic<bool> kept_ = false;
};

// The folder that takes what a game writes beside its data. Paths are relative to it. Not thread-safe.
class PlayerFolder {
 public:
  // The name at its top that games neither see nor can take.
  static constexpr std::string_view kReserved = ".sprout";

  PlayerFolder(const std::string& folder, Lookup lookup);

  // The same text for all spellings of a path.
  std::string key(std::string_view path) const;
  // The path of `name` in `folder`. Under Windows-style lookup the name may be a path with backslashes.
  std::string child(const std::string& folder, std::string_view name) const;
  // Where a path lies on the disk, spelled as far as it exists there.
  std::string full(std::string_view path) const;
  // The same, with the folders above it made.
  std::string prepare(std::string_view path) const;
  std::optional<Attributes> attributes(std::string_view path) const;
  std::vector<std::string> list(const std::string& folder) const;
  struct statvfs space() const;
  // Says that a full path was made or removed.
  void note_change(const std::string& place) { folded_.note_change(place); }

  // An unused path for a copy of a game file in the making.
  std::string new_draft() { return copies_.new_draft(); }
  // Moves a finished draft to `path`, unless the player has something there by now.
  enum class Copy { whole, cut };
  void adopt(const std::string& draft, const std::string& path, Copy copy);
  // These say that the game is about to change a file, so that it stays if it is a copy. The second is thread-safe.
  void keep(std::string_view path) const;
  void keep(PlayerFile& file) const;

 private:
  bool is_reserved(std::string_view path) const;

  std::string folder_;
  Lookup lookup_;
  mutable FoldedNames folded_;
  mutable Copies copies_;
};

}  // namespace sprout::vfs
