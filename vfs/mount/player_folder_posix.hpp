#pragma once

#include <sys/stat.h>
#include <sys/statvfs.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/format/manifest.hpp"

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
  int descriptor_;
};

// The folder that takes what a game writes beside its data. Paths are relative to it. Not thread-safe.
class PlayerFolder {
 public:
  // The name at its top that games neither see nor can take.
  static constexpr std::string_view kReserved = ".sprout";

  PlayerFolder(const std::string& folder, Lookup lookup);
  PlayerFolder(const PlayerFolder&) = delete;
  PlayerFolder& operator=(const PlayerFolder&) = delete;
  // Drops the copies that the game never changed, which would hide later releases' files.
  ~PlayerFolder();

  // The same text for all spellings of a path.
  std::string key(std::string_view path) const;
  // The path of `name` in `folder`, as it is spelled on the disk if it is there.
  std::string spell(const std::string& folder, std::string_view name) const;
  std::string full(std::string_view path) const;
  // The same, with the folders above it made.
  std::string prepare(std::string_view path) const;
  std::optional<Attributes> attributes(std::string_view path) const;
  std::vector<std::string> list(const std::string& folder) const;
  struct statvfs space() const;

  // An unused path for a copy of a game file in the making.
  std::string new_draft() const;
  // Moves a finished draft to `path`, unless the player has something there by now.
  void adopt(const std::string& draft, const std::string& path);
  // Says that the game wrote to a path.
  void keep(const std::string& path) { unchanged_.erase(path); }

 private:
  std::string folder_;
  Lookup lookup_;
  std::map<std::string, os::FileInfo> unchanged_;
};

}  // namespace sprout::vfs
