#pragma once

#include <functional>

#include "core/bulk_bytes.hpp"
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
  add = 2,          // whatever holds the path is the player's
  replace = 3,      // a file at the path is Sprout's
  patch = 4,        // the staged file holds the `patched` ranges, end to end
  with_folder = 5,  // as `add`, but staged inside its new folder, so that one rename brings them all
};

// A file's chunks, as write_chunk_ref lays them end to end.
struct ChunkList {
  ByteView bytes;
  uint64_t count = 0;
  uint64_t size = 0;  // of the file

  // Calls visit(chunk, where its hash lies in `bytes`) for each.
  template <class Visit>
  void each(const Visit& visit) const {
    for (BinaryReader in(bytes, "a file's chunk list"); !in.done();) {
      const char* hash = in.raw(0).data();
      visit(read_chunk_ref(in), hash);
    }
  }
  std::vector<ChunkRef> decode() const;
  bool operator==(const ChunkList&) const = default;
};

// The views point into the PlacedFiles that gave the entry.
struct PlacedHead {
  std::string_view path;
  os::FileKind kind = os::FileKind::file;
  uint32_t mode = 0;
  std::string_view link_target;
};

struct PlacedEntry : PlacedHead {
  ChunkList chunks;
  Stamp stamp;
  Step step = Step::keep;
  std::vector<Range> patched;
};

struct PlacedSummary {
  Hash release;            // zero if some file is known to differ from it
  uint64_t selection = 0;  // a checksum of the player's choice of tags
  uint64_t bytes = 0;
};

// Entries ascending by path, so a folder comes before what it holds. There may be millions, so they stay encoded, and
// copies share them. Thread-safe.
class PlacedFiles {
 public:
  PlacedSummary summary;

  size_t size() const { return body_ ? body_->starts.size() : 0; }
  PlacedEntry operator[](size_t index) const;
  // Takes no longer for a long file.
  PlacedHead head(size_t index) const;
  std::string_view path(size_t index) const;
  // The first entry whose path is not below this one.
  size_t lower_bound(std::string_view path) const;
  std::optional<size_t> find(std::string_view path) const;

 private:
  friend class PlacedFilesWriter;
  friend std::optional<PlacedFiles> load_placed(const std::string& path);

  struct Body {
    BulkBytes held;
    ByteView bytes;
    std::vector<uint64_t> starts;
  };
  std::shared_ptr<const Body> body_;
};

class PlacedFilesWriter {
 public:
  // A long list takes room in `scratch_folder` for as long as it lives.
  explicit PlacedFilesWriter(std::string scratch_folder);

  // In any order.
  void add(const PlacedEntry& entry);
  size_t size() const { return body_->starts.size(); }
  // Sets the summary's bytes.
  PlacedFiles finish(PlacedSummary summary = {});

 private:
  std::shared_ptr<PlacedFiles::Body> body_;
  uint64_t bytes_ = 0;
  BinaryWriter waiting_;
};

// Finds the entry above each of a list's entries, quickly if they are asked for in order.
class ParentFinder {
 public:
  explicit ParentFinder(const PlacedFiles& list) : list_(list) {}

  std::optional<size_t> operator()(size_t index);

 private:
  const PlacedFiles& list_;
  std::string_view path_;
  std::optional<size_t> found_;
};

// Whether a release may hold this path: inside the root, and outside Sprout's own folder however that is spelt.
bool is_placeable(std::string_view path);

// In the install's own folder.
inline constexpr const char* kPlacedRecord = "placed";

void save_placed(const std::string& path, const PlacedFiles& files);
void save_placed(const std::string& path, const PlacedSummary& summary, size_t count,
                 const std::function<PlacedEntry(size_t)>& entry_at);
// Both are empty if the file is missing or damaged. The second reads only its head.
std::optional<PlacedFiles> load_placed(const std::string& path);
std::optional<PlacedSummary> load_placed_summary(const std::string& path);

}  // namespace sprout
