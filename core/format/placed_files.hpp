#pragma once

#include "core/format/chunk.hpp"
#include "core/format/install.hpp"

// The record of the real files that Sprout placed. A journal is the next record, with the steps that lead to it.
namespace sprout {

// How a file looked when its bytes were last known.
struct Stamp {
  uint64_t size = 0;
  int64_t modified = 0;
  uint64_t id = 0;
  uint32_t mode = 0;

  static Stamp of(const os::FileInfo& info) { return {info.size, info.modified, info.id, info.mode}; }
  bool vouches_for(const os::FileInfo& info) const {
    return info.kind == os::FileKind::file && info.size == size && info.modified == modified && info.id == id;
  }
};

enum class Step : uint8_t {
  keep = 0,
  set_mode = 1,
  add = 2,      // whatever holds the path is the player's
  replace = 3,  // a file at the path is Sprout's
  patch = 4,    // the staged file holds the `patched` ranges, end to end
};

struct PlacedEntry {
  std::string path;
  os::FileKind kind = os::FileKind::file;
  uint32_t mode = 0;
  std::string link_target;
  std::vector<ChunkRef> chunks;
  Stamp stamp;
  Step step = Step::keep;
  std::vector<Range> patched;

  uint64_t size() const;
};

struct PlacedSummary {
  Hash release;            // zero if some file is known to differ from it
  uint64_t selection = 0;  // a checksum of the player's choice of tags
  uint64_t bytes = 0;
};

struct PlacedFiles {
  PlacedSummary summary;
  std::vector<PlacedEntry> entries;  // ascending by path, so a folder comes before what it holds

  const PlacedEntry* find(std::string_view path) const;
};

// Whether a release may hold this path: inside the root, and outside Sprout's own folder however that is spelt.
bool is_placeable(std::string_view path);

// In the install's own folder.
inline constexpr const char* kPlacedRecord = "placed";

void save_placed(const std::string& path, const PlacedFiles& files);
// Both are empty if the file is missing or damaged. The second reads only its head.
std::optional<PlacedFiles> load_placed(const std::string& path);
std::optional<PlacedSummary> load_placed_summary(const std::string& path);

}  // namespace sprout
