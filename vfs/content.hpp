#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/format/pack_index.hpp"
#include "core/units.hpp"

// A game's files as libsprout and the mount see them: a release in an install, or an unpublished build.
// Everything here is thread-safe.
namespace sprout::vfs {

// What a call does about bytes that are not here yet. It throws Fault::absent if it may not wait, Fault::timeout past
// the limit, Fault::cancelled on request, and Fault::network after a few seconds of failed attempts.
struct Wait {
  std::optional<Clock::duration> limit;  // none: as long as the download makes progress
  std::stop_token cancel;

  static Wait never() { return {Clock::duration::zero()}; }
  bool allowed() const { return limit != Clock::duration::zero(); }
};

struct Stat {
  os::FileKind kind = os::FileKind::file;
  uint32_t mode = 0;
  int64_t modified = 0;     // nanoseconds since 1970; in an install, when this release became its current one
  std::string link_target;  // relative, and inside the game's folder
  size_t level_count = 0;   // of a file: the real one, level 0, and its ever coarser stand-ins
  std::array<uint64_t, kMaxLevels> sizes{};
  std::array<bool, kMaxLevels> paddable{};  // the level's format ignores trailing bytes
  bool tied = false;                        // other files are fetched with it
  std::string group;                        // the same for files that switch level together; empty for none
};

struct Listed {
  std::string name;
  Stat stat;
};

// Bytes that stay valid while the object lives.
struct View {
  ByteView bytes;
  std::shared_ptr<const void> owner;
};

// Called once, on a thread of the library's or the caller's own: with null when the bytes are here.
using Arrival = std::function<void(const Error*)>;

// Takes back a prefetch, whose Arrival then gets Fault::cancelled. Empty if there is nothing to take back.
using Withdraw = std::function<void()>;

// A prefetch's place in the queue. A better priority interrupts a download; a higher precedence only goes next.
struct Importance {
  Importance(Priority of, int16_t within = 0) : priority(of), precedence(within) {}

  Priority priority;
  int16_t precedence;
  bool for_later = false;  // nobody will use it soon, so it goes after what other levels need in order to load
};

// An open file. It must not outlive its Content.
class File {
 public:
  virtual ~File() = default;

  virtual const Stat& stat() const = 0;
  // The canonical path, with links followed.
  virtual std::string path() const = 0;
  // Fills `out` unless the level ends first; returns the count.
  virtual size_t read(size_t level, uint64_t offset, std::span<char> out, const Wait& wait) const = 0;
  // The bytes in place if they lie decoded and in one piece, and otherwise a copy.
  virtual View view(size_t level, Range range, const Wait& wait) const = 0;
  // How many of the level's bytes are here. Never waits.
  virtual uint64_t resident(size_t level) const = 0;
  // Waits until the whole level is here, for all of the file's group.
  virtual void require(size_t level, const Wait& wait) const = 0;
  // Asks for bytes without waiting. Coarsest stand-ins go first; then by importance, and newest first.
  virtual Withdraw prefetch(size_t level, Range range, Importance importance, Arrival arrival) const = 0;

  // The player's quota spares the file while the result lives.
  virtual std::shared_ptr<void> hold() const { return {}; }

  // The finest level that is wholly here, for all of the file's group. Never waits.
  virtual std::optional<size_t> best_level() const {
    for (size_t level = 0; level < stat().level_count; ++level) {
      if (resident(level) == stat().sizes[level]) return level;
    }
    return std::nullopt;
  }
};

struct Transfers {
  uint64_t install_size = 0;  // the bytes of a complete install
  uint64_t install_present = 0;
  uint64_t queued = 0;      // wire bytes that are asked for and not here yet
  uint64_t downloaded = 0;  // since sproutd started
  uint64_t rate = 0;        // bytes a second, when last measured
  bool offline = false;     // the last attempt failed
};

enum class UpdateState : uint8_t { none, available, required };

struct ReleaseInfo {
  std::string name;
  std::string version;  // empty for an unpublished build
  UpdateState update = UpdateState::none;
  std::string update_version;
};

// As Arrival, with the absolute path of what was made.
using PathArrival = std::function<void(const std::string&, const Error*)>;

struct Need;  // both are in forecast.hpp
struct Count;
// Called once, on a thread of the library's or the caller's own.
using Counted = std::function<void(const Count&)>;

class Content {
 public:
  virtual ~Content() = default;

  // `path` is canonical and links are not followed, as a mount wants. Empty if there is no such path.
  virtual std::optional<Stat> lookup(std::string_view path, const Wait& wait) const = 0;
  // These take any spelling and follow links. `stat` is empty, and the others throw Fault::not_found, for no such path.
  virtual std::optional<Stat> stat(std::string_view path, const Wait& wait) const = 0;
  virtual std::vector<Listed> list(std::string_view folder, const Wait& wait) const = 0;
  virtual std::unique_ptr<File> open(std::string_view path, const Wait& wait) const = 0;
  // As open, but the player's quota does not take it for a use of the file.
  virtual std::unique_ptr<File> peek(std::string_view path, const Wait& wait) const { return open(path, wait); }

  // Asks for every file at or below `path` that has the tag; an empty tag means any.
  virtual void prefetch(std::string_view path, std::string_view tag, Priority priority, Arrival arrival) const = 0;
  // Asks for the coarsest level of a file whose page of the list may not be here.
  virtual void prefetch_coarsest(std::string_view path, Arrival arrival) const {
    prefetch(path, "", Priority::normal, std::move(arrival));
  }
  // Asks for the next page that a lookup of `path` lacks. False, with no call to `arrival`, if it lacks none.
  virtual bool prefetch_name(std::string_view /*path*/, const Arrival& /*arrival*/) const { return false; }
  // As prefetch, and makes real files of them. With a tag, the path given is that of the folder `path`.
  virtual void fetch_path(std::string_view path, std::string_view tag, Priority priority,
                          PathArrival arrival) const = 0;
  // Finds out, without waiting, what is left to download of the needs at this priority.
  virtual void count(const std::vector<Need>& needs, Priority priority, Counted counted) const = 0;
  // Up to `most` of the lookups and listings by which the publisher's traces began to play. Never waits.
  virtual std::vector<StagedItem> traced_looks(size_t /*most*/) const { return {}; }
  virtual Transfers transfers() const = 0;
  // What background downloads make way for. Neither waits.
  virtual void report_ping(uint32_t /*milliseconds*/) const {}
  virtual void set_idle(bool /*idle*/) const {}
  virtual ReleaseInfo release() const = 0;
  virtual Lookup lookup_style() const = 0;
};

struct OpenOptions {
  std::optional<Hash> layout;  // which release of an install; by default the current one
  bool streaming = false;      // for one pass over much data: keeps little mapped
  Lookup build_lookup = Lookup::exact;
  bool for_play = false;  // a game runs while the object lives
};

// A release if `folder` is an install, and otherwise the folder's own files. The release stays whole while the object
// lives, whatever updates arrive.
std::unique_ptr<Content> open_content(const std::string& folder, const OpenOptions& options = {});
// The folder's own files, as an unpublished build.
std::unique_ptr<Content> open_build(const std::string& folder, Lookup lookup = Lookup::exact);
// The same, but a link that leaves the folder leads nowhere.
std::unique_ptr<Content> open_overlay(const std::string& folder, Lookup lookup);

}  // namespace sprout::vfs
