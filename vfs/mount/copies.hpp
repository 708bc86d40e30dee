#pragma once

#include <optional>
#include <string>

#include "core/os/file.hpp"

namespace sprout::vfs {

// The copies of game files in a player's folder. One that the game never changed would hide later releases' files, so
// it has a record on the disk, and is dropped when a mount starts or ends while no other uses the folder.
// Not thread-safe, except for keep().
class Copies {
 public:
  // `own_folder` takes the lock, the drafts and the records. It is made with the first draft.
  Copies(std::string player_folder, std::string own_folder);
  Copies(const Copies&) = delete;
  Copies& operator=(const Copies&) = delete;
  ~Copies();

  // Keeps other mounts from dropping anything from now on. Returns true if one could have until this call.
  bool hold();
  // An unused path for a copy in the making.
  std::string new_draft();
  // Notes that a finished draft, which is about to move to `path`, holds just what the game's file does.
  void record(const std::string& draft, const std::string& path) const;
  // Says that the file with this inode number is about to change, if it is a copy.
  void keep(uint64_t id) const;

 private:
  std::string record_of(uint64_t id) const;
  void drop_if_alone();
  void drop(const std::string& record) const;

  std::string player_folder_;
  std::string own_folder_;
  std::optional<os::File> lock_;
};

}  // namespace sprout::vfs
