#pragma once

#include <array>
#include <memory>

#include "core/format/tree.hpp"
#include "core/limits.hpp"
#include "core/os/file.hpp"

// A release's paths, modes, chunks, priorities, tags, stand-ins and ties, as records of a Tree.
namespace sprout {

enum class Priority : uint8_t { boot = 0, high = 1, normal = 2, low = 3, on_demand = 4 };
std::string_view to_string(Priority priority);
std::optional<Priority> parse_priority(std::string_view text);

enum class Lookup : uint8_t { exact, windows };  // windows: any case, either slash

// One version of a file's bytes. Level 0 is the real file; higher levels are ever coarser stand-ins.
struct Level {
  uint64_t size = 0;
  uint32_t recipe = 0;    // identifies how a stand-in was made, so that it is not made twice
  bool paddable = false;  // its format ignores trailing bytes
  ByteView chunks;        // a short chunk list; a long one lies in records of its own
};

// The views point into the Manifest that gave the entry.
struct Entry {
  os::FileKind kind = os::FileKind::file;
  uint32_t mode = 0;
  Priority priority = Priority::normal;
  bool on_disk = false;             // a real file even in a streamed install
  bool previous_stands_in = false;  // the previous release's file may stand in
  ByteView tags;                    // each followed by a line feed
  ByteView link_target;
  size_t level_count = 0;
  std::array<Level, kMaxLevels> levels;
  ByteView key;
  ByteView spelling;  // the path, where the key has folded it
  ByteView needs;     // names the list of the files that are fetched with it, if it has any
  ByteView group;     // names the list of the files that switch level with it, itself included

  bool is_tied() const { return !needs.empty() || !group.empty(); }
  std::string path() const;
  std::string_view name() const;
  uint64_t size() const { return levels[0].size; }
  std::vector<std::string_view> tag_list() const;
};

// A run of one level's chunks. The index keeps their locations under the same key.
struct Extent {
  Range range;
  ByteView chunks;

  // Calls visit(offset in the file, chunk) for each.
  template <class Visit>
  void each_chunk(const Visit& visit) const {
    BinaryReader in(chunks, "a file's chunk list");
    uint64_t offset = range.begin;
    while (!in.done()) {
      const ChunkRef chunk = read_chunk_ref(in);
      in.require(chunk.size <= range.end - offset);
      visit(offset, chunk);
      offset += chunk.size;
    }
    in.require(offset == range.end);
  }
};

inline bool overlaps(Range range, uint64_t offset, const ChunkRef& chunk) {
  return offset < range.end && offset + chunk.size > range.begin;
}

// What the keys of a folder's own entries start with.
Bytes listing_prefix(std::string_view folder, Lookup lookup);
Bytes extent_key(ByteView entry_key, size_t level, uint64_t end);

// Thread-safe. Any call passes on what the loader throws, such as PageMissing.
class Manifest {
 public:
  Manifest(const TreeRoot& root, Lookup lookup, PageLoader loader) : tree_(root, std::move(loader)), lookup_(lookup) {}

  // `path` is canonical. Links are not followed. The root, "", is a folder.
  std::optional<Entry> find(std::string_view path) const;
  // Any path as a game spells it, following links as a file system would. Empty if it leads nowhere.
  std::optional<Entry> resolve(std::string_view path) const;
  void list(std::string_view folder, const std::function<void(const Entry&)>& visit) const;
  // Every entry whose key is not below `from`, folders before what they hold, until `visit` returns false.
  void walk(const std::function<bool(const Entry&)>& visit, ByteView from = {}) const;

  void each_extent(const Entry& entry, size_t level, Range range,
                   const std::function<void(const Extent&)>& visit) const;
  // Calls visit(offset in the file, chunk) for each chunk that overlaps `range`.
  template <class Visit>
  void each_chunk(const Entry& entry, size_t level, Range range, const Visit& visit) const {
    const auto visit_extent = [&](const Extent& extent) {
      extent.each_chunk([&](uint64_t offset, const ChunkRef& chunk) {
        if (overlaps(range, offset, chunk)) visit(offset, chunk);
      });
    };
    each_extent(entry, level, range, std::cref(visit_extent));
  }
  std::vector<ChunkRef> chunks(const Entry& entry, size_t level = 0) const;
  // Visits the items of an entry's `needs` or `group`: each a path, or a slash and the name of another list.
  // Returns false as soon as `visit` does.
  bool each_listed(ByteView list, const std::function<bool(std::string_view)>& visit) const;

  // Every chunk of every level that the pages at hand name, whether or not their entries' pages are.
  void each_named_chunk(const std::function<void(const ChunkRef&)>& visit) const;

  const Tree& tree() const { return tree_; }
  Lookup lookup() const { return lookup_; }

 private:
  Tree tree_;
  Lookup lookup_;
};

// What the writer takes: an Entry that owns its parts.
struct LevelDraft {
  std::vector<ChunkRef> chunks;
  uint32_t recipe = 0;
  bool paddable = false;

  uint64_t size() const;
};

// Stored once, however many entries share it.
struct TieList {
  std::string name;                                   // unique in the manifest
  std::vector<std::string> paths;                     // of files
  std::vector<std::shared_ptr<const TieList>> lists;  // whose files count too; never in a group
};

struct EntryDraft {
  std::string path;
  os::FileKind kind = os::FileKind::file;
  uint32_t mode = 0644;
  Priority priority = Priority::normal;
  bool on_disk = false;
  bool previous_stands_in = false;
  std::vector<std::string> tags;
  std::string link_target;
  std::vector<LevelDraft> levels;  // a file has at least one
  std::shared_ptr<const TieList> needs;
  std::shared_ptr<const TieList> group;  // its members all have the same number of levels
};

Bytes entry_key(std::string_view path, Lookup lookup);
// What the keys of all below a folder, other than the root, start with.
struct FolderPrefixes {
  std::array<Bytes, 2> entries;
  std::array<Bytes, 2> extents;
};
FolderPrefixes prefixes_below(std::string_view folder, Lookup lookup);
// Visits each extent of each level, in the order of their keys.
using ExtentVisitor = std::function<void(ByteView key, const LevelDraft& level, std::span<const ChunkRef> chunks)>;
void each_draft_extent(std::span<const EntryDraft> entries, Lookup lookup, const ExtentVisitor& visit);
// `entries` ascend by entry_key.
void write_manifest(TreeWriter& out, std::span<const EntryDraft> entries, Lookup lookup);

}  // namespace sprout
