#pragma once

#include "core/format/pack_index.hpp"

// A trace is JSON lines: a header, then one event a line, so that several processes can append to it.
namespace sprout {

struct TraceEvent {
  int64_t time = 0;  // milliseconds since the recording began, less the waits for downloads
  Use use = Use::read;
  std::string path;
  Range range{0, 0};       // of a read
  uint64_t file_size = 0;  // when it was read, by which a later build's file is seen to differ

  bool operator==(const TraceEvent&) const = default;
};

// A game's request for what it will read later: part of a file, or all files below a path that have a tag.
struct TracePrefetch {
  int64_t time = 0;
  std::string path;
  std::string tag;  // empty for any
  Range range;
  Priority priority = Priority::normal;

  bool operator==(const TracePrefetch&) const = default;
};

inline constexpr uint64_t kMaxTraceSize = 1'000'000'000;

// `started` is in milliseconds since 1970.
Bytes encode_trace_header(int64_t started);
int64_t decode_trace_header(ByteView text, std::string_view name);
Bytes encode(const TraceEvent& event);
Bytes encode(const TracePrefetch& prefetch);
// The game waited for a download, which a trace that is recorded on an install must not pass off as play.
Bytes encode_trace_wait(int64_t began, int64_t waited, std::string_view path);
// Events in order of time. Errors give `name` and the line. A last line that a crash cut short is left out.
std::vector<TraceEvent> decode_trace(ByteView text, std::string_view name,
                                     std::vector<TracePrefetch>* prefetches = nullptr);

}  // namespace sprout
