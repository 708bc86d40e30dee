#pragma once

#include <map>
#include <set>

#include "core/format/trace.hpp"
#include "core/range_set.hpp"
#include "server_tools/publish/build.hpp"
#include "server_tools/publish/notices.hpp"

namespace sprout::ops {

struct TracedRead {
  size_t entry = 0;
  Range range;
};

// What traces say of this build, which may be later than the one that they were recorded on.
struct TracedUse {
  // In order of first use, and wide enough for the same run to replay. A range that reaches the file's end is open.
  std::vector<TracedRead> reads;
  // What comes next in files that were read from the start but not to the end, such as music.
  std::vector<TracedRead> continuations;
  std::set<std::pair<Use, std::string>> paths;  // looked up or listed, as the game spelled them
};

// The events of all the files, by their time since each began.
std::vector<TraceEvent> load_traces(const std::vector<std::string>& files);
TracedUse match_traces(std::span<const TraceEvent> events, const Build& build, const Manifest& manifest,
                       Notices& notices);

}  // namespace sprout::ops
