#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/bytes.hpp"

// A transform opens a part of a file, such as a deflate stream, so that a patch can describe what is inside.
//
//   publisher:  part, old part ── open ──► recipe, content
//   both:       recipe, old part ── open_old ──► old content
//   client:     recipe, content, old part ── close ──► part
//
// The recipe travels whole. The content travels as a byte delta against the old content, after the parts inside it
// have been opened in turn. Either may be empty: a codec that does all the work itself puts its output in the recipe.
// Recipes and contents are compressed, together with those of the parts beside them.
//
// The publisher closes what it opened and drops what differs or does not win, so `open` need check neither.
namespace sprout {

inline constexpr size_t kMaxContentSize = 64'000'000;  // of all that one delta opens, on each side

// A file, a stored member of a zip, or an opened content. It may be far larger than memory.
struct FileView {
  uint64_t size = 0;
  std::function<Bytes(uint64_t offset, size_t size)> read;  // cut short at the end; small reads are cheap

  // `bytes` must outlive the result.
  static FileView of(ByteView bytes) {
    return {bytes.size(), [bytes](uint64_t offset, size_t size) {
              return offset < bytes.size() ? Bytes(bytes.substr(static_cast<size_t>(offset), size)) : Bytes();
            }};
  }
};

// A stretch of a file that a transform can open.
struct Part {
  Range range;
  // With the file's path, finds its counterpart in the old release: a member's or a section's name. Parts of one name
  // are paired by their place.
  std::string name;
  Bytes hint;                 // whatever `open` needs to know of the file round it; never sent
  uint64_t content_size = 0;  // about how large it is when open, if that is much more than the range
  // Whether any stretch of it can be opened alone. A long one then is cut where chunks are, into about 1 MB each.
  bool divisible = false;
};

// A part's bytes, or some of a divisible part's. For such a cut, the old cut is the whole old part if that is at most
// 8 MB, and otherwise the 8 MB round the same place in it.
struct PartBytes {
  ByteView bytes;
  ByteView hint;
  uint64_t offset = 0;  // of the bytes in their part
};

struct Opened {
  Bytes recipe;
  Bytes content;
  // About how many microseconds `open_old` and `close` take together on one core of a 3 GHz PC. Work it out from the
  // sizes, as a clock would make each publish differ.
  uint64_t cost = 0;
  bool uses_old = true;  // if not, a client needs no old part, and gets an empty one
};

// All are thread-safe. `open_old` and `close` get untrusted input: whatever it is, they return or throw an Error, in
// time and memory that are bounded by `size`, `room` and their input's size. What they return is checked by hash.
struct Transform {
  uint8_t id = 0;         // in deltas; never zero, and never reused
  const char* name = "";  // in sprout.toml
  // The parts of a file, ascending and disjoint; none for a file of another kind, which should cost one small read.
  std::vector<Part> (*find)(const FileView& file) = nullptr;
  // `old.bytes` is empty if there is no old part. Returns nothing, or throws an Error, to leave the part as it is.
  std::optional<Opened> (*open)(const PartBytes& part, const PartBytes& old) = nullptr;
  // At most `room` bytes; never called with an empty `old`. If null, contents are matched with the old bytes as they
  // are.
  Bytes (*open_old)(ByteView recipe, ByteView old, size_t room) = nullptr;
  // The part's `size` bytes.
  Bytes (*close)(ByteView recipe, ByteView content, ByteView old, size_t size) = nullptr;
};

using Transforms = std::span<const Transform* const>;

// Where the parts of two overlap, the earlier transform has its way.
Transforms all_transforms();

}  // namespace sprout
