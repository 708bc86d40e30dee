#pragma once

#include "vfs/mount/nodes_posix.hpp"
#include "vfs/mount/sightings.hpp"

namespace sprout::vfs {

// What the kernel is told of a name, and how many seconds it may rely on that.
struct Description {
  NodeId id = 0;  // none: there is no such name
  Attributes attributes{};
  double name_lifetime = 0;
  double attribute_lifetime = 0;
};

struct FolderEntry {
  std::string name;
  mode_t type = 0;
  bool is_games = false;
};

// An open file: the game's or the player's.
struct Handle {
  std::shared_ptr<Node> node;
  std::unique_ptr<File> game;
  uint64_t size = 0;  // of the game's, with any padding
  std::shared_ptr<PlayerFile> player;
};

enum class Opener { game, warm_up };

struct AttributeChange {
  std::optional<mode_t> mode;
  std::optional<uint64_t> size;
  std::array<timespec, 2> times{timespec{0, UTIME_OMIT}, timespec{0, UTIME_OMIT}};  // as utimensat takes them
};

// The game's files with the player's laid over them: the player's win, and folders merge. Calls throw an Error, or
// refuse(). Thread-safe, and no lock is held while a download is awaited.
class Overlay {
 public:
  Overlay(const Content& content, const MountOptions& options, Patience& patience);

  // Reading, in overlay_posix.cpp. Each Description of a name counts as one of the kernel's references.
  Description lookup(const Caller& caller, NodeId folder, std::string_view name);
  // As a lookup of a listed name, if that is new, quick and good for the whole run. Otherwise it describes nothing.
  Description introduce(NodeId folder, const FolderEntry& entry);
  void forget(NodeId id, uint64_t lookups);
  Description describe(NodeId id);
  std::string path_of(NodeId id);
  std::string read_link(NodeId id);
  std::vector<FolderEntry> list(const Caller& caller, NodeId folder);
  // Whether the player's part of a folder is as it was at the last call, as another program may change it.
  bool is_unchanged(NodeId folder);
  std::unique_ptr<Handle> open(const Caller& caller, NodeId id, int flags, Opener opener);
  void close(std::unique_ptr<Handle> handle);
  Lookup lookup_style() const { return content_.lookup_style(); }
  struct statvfs space() const {
    return player_.space();
  }

  // Writing, in overlay_writing_posix.cpp. `make` creates something at the path on the disk that it is given.
  Description create(NodeId folder, std::string_view name, const std::function<void(const std::string&)>& make);
  std::unique_ptr<Handle> adopt(NodeId id, std::shared_ptr<PlayerFile> file);
  void before_write(const Handle& handle) const { player_.keep(*handle.player); }
  Description change(const Caller& caller, NodeId id, const AttributeChange& change, const Handle* handle);
  void remove(NodeId folder, std::string_view name);
  void rename(NodeId folder, std::string_view name, NodeId new_folder, std::string_view new_name, unsigned flags);
  void sync_folder(NodeId id);

 private:
  // What the game has at a path.
  struct Offer {
    std::optional<Stat> stat;
    std::unique_ptr<File> file;  // where a level must be chosen
  };

  // The level that a group's members show, and those that have shown it.
  struct Round {
    size_t level = 0;
    std::map<std::string, std::shared_ptr<Node>> shown;
  };

  Offer ask_game(const std::string& path, const Wait& wait) const;
  // Has the kernel look the path up again if the level that it was told of has gone or changed since.
  void check_level(const Node& node, const Stat& opened);

  // These need the lock.
  std::string path_in(NodeId folder, std::string_view name) const;
  bool is_settled(const Node& node) const;
  std::shared_ptr<Node> player_node(const std::string& path, mode_t type);
  size_t level_in_group(const std::string& path, const File& file);
  std::shared_ptr<Node> game_node(const std::string& path, Stat stat, size_t level);
  std::shared_ptr<Node> game_node(const std::string& path, const Offer& offer);
  Description describe(const Node& node) const;
  Description announce(Node& node) const;
  std::unique_ptr<Handle> handle_for(const std::shared_ptr<Node>& node, std::shared_ptr<PlayerFile> file);
  void change_on_disk(const Node& node, const AttributeChange& change, const Handle* handle);

  // Gives the player the first `size` bytes of a game file, and has the kernel repeat the call on that copy.
  [[noreturn]] void copy_and_retry(const Caller& caller, const Node& node, uint64_t size);

  const Content& content_;
  Patience& patience_;
  bool stand_ins_;
  Clock::duration hold_;
  std::mutex mutex_;
  PlayerFolder player_;
  Nodes nodes_;
  Sightings sightings_;
  std::map<std::string, Round> rounds_;  // by group
};

}  // namespace sprout::vfs
