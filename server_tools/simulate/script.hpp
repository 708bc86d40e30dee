#pragma once

#include "core/format/trace.hpp"

namespace sprout::ops::simulation {

// A trace, fitted to a release that may be later than the build that it was recorded on.
struct Script {
  std::string name;
  std::vector<TraceEvent> events;  // a read names a file of the release, and bytes that it has
  std::vector<TracePrefetch> prefetches;
  size_t files = 0;  // that the trace read
  std::vector<std::string> resized;
  std::vector<std::string> moved;
  std::vector<std::string> gone;
};

// Fails for a trace that reads nothing or mostly what is gone, which any release would pass.
Script load_script(const std::string& trace_file, const Manifest& manifest);

}  // namespace sprout::ops::simulation
