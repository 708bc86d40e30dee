#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "vfs/mount/player_folder_posix.hpp"
#include "vfs/mount/read_ahead.hpp"

namespace sprout::vfs {

using NodeId = uint64_t;

// An inode. A game file's never changes its bytes: each stand-in, the real file and the player's copy has its own, so
// not even the page cache can mix them.
struct Node {
  NodeId id = 0;
  std::string path;
  mode_t type = 0;
  bool named = true;     // `path` still leads here
  uint64_t lookups = 0;  // the kernel's references
  size_t opens = 0;

  std::optional<Stat> game;  // none for what only the player has; a folder may be both's
  size_t level = 0;
  Clock::time_point last_used;
  ReadAhead read_ahead;
  std::once_flag first_open;

  std::shared_ptr<PlayerFile> open_file;  // describes a file that was removed while open
  int64_t players_changed = 0;            // when the player's part of a folder last did

  bool is_folder() const { return type == S_IFDIR; }
  bool is_game_file() const { return game && !is_folder(); }
};

// The inodes that the kernel has been told of. A named one is kept for good, so that its number and its hold outlast
// the kernel's cache. Not thread-safe.
class Nodes {
 public:
  static constexpr NodeId kRoot = 1;

  explicit Nodes(const PlayerFolder& spelling) : spelling_(spelling) {}

  std::shared_ptr<Node> at(NodeId id) const;
  std::shared_ptr<Node> find(std::string_view path) const;
  size_t count() const { return by_id_.size(); }
  // A new node, which takes the path from any other.
  std::shared_ptr<Node> add(const std::string& path, mode_t type);
  void unname(std::string_view path);
  // Moves a node and those below it.
  void move(const std::string& from, const std::string& to);
  void forget(NodeId id, uint64_t lookups);

 private:
  const PlayerFolder& spelling_;
  std::unordered_map<NodeId, std::shared_ptr<Node>> by_id_;
  std::map<std::string, std::shared_ptr<Node>> by_path_;
  NodeId next_id_ = kRoot;  // small numbers, since old 32-bit games fail on large ones
};

}  // namespace sprout::vfs
