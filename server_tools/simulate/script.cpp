#include "server_tools/simulate/script.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/files.hpp"
#include "core/printable.hpp"
#include "core/range_set.hpp"
#include "server_tools/publish/moved_files.hpp"

namespace sprout::ops::simulation {
namespace {

constexpr int64_t kLongestTrace = int64_t{30} * 86'400'000;  // milliseconds
constexpr uint64_t kTail = 1'000'000;

struct TracedFile {
  uint64_t size_then = 0;
  RangeSet read;
  std::optional<Entry> now;
};

// A file that was mostly read is mostly read at its new size too. In any other, such as an archive or a stream, a read
// keeps its place, or if it was of a directory at the end, its distance from the end.
Range range_now(Range range, const TracedFile& file, bool mostly_read) {
  const uint64_t then = file.size_then;
  const uint64_t size = file.now.value().size();
  const auto place = [&](uint64_t offset) -> uint64_t {
    if (size == then) return offset;
    if (offset >= then) return size;
    if (mostly_read)
      return std::llround(static_cast<double>(offset) / static_cast<double>(then) * static_cast<double>(size));
    const bool in_tail = range.begin > then / 2 && range.begin + kTail > then;
    return in_tail ? size - std::min(size, then - offset) : offset;
  };
  return {std::min(place(range.begin), size), std::min(place(range.end), size)};
}

MovedFiles list_files(const Manifest& manifest) {
  MovedFiles files;
  manifest.walk([&](const Entry& entry) {
    if (entry.kind == os::FileKind::file) files.add(entry.path(), entry.size());
    return true;
  });
  return files;
}

void match_files(std::map<std::string, TracedFile>& files, const Manifest& manifest, Script& script) {
  std::optional<MovedFiles> candidates;
  for (auto& [path, file] : files) {
    file.now = manifest.resolve(path);
    if (file.now && file.now->kind == os::FileKind::file) {
      if (file.now->size() != file.size_then) script.resized.push_back(path);
      continue;
    }
    if (!candidates) candidates = list_files(manifest);
    const std::optional<std::string> moved = candidates->find(path, file.size_then);
    file.now = moved ? manifest.find(*moved) : std::nullopt;
    (file.now ? script.moved : script.gone).push_back(path);
  }
}

}  // namespace

Script load_script(const std::string& trace_file, const Manifest& manifest) {
  Script script{.name = trace_file};
  std::vector<TraceEvent> events = decode_trace(read_file(trace_file, kMaxTraceSize), trace_file, &script.prefetches);
  std::map<std::string, TracedFile> files;
  for (const TraceEvent& event : events) {
    if (event.use != Use::read) continue;
    files[event.path].size_then = event.file_size;
    files[event.path].read.add(event.range);
  }
  script.files = files.size();
  if (files.empty())
    fail(Fault::invalid, "{} holds no reads; record it again with 'sprout play --record'", script.name);
  if (events.back().time > kLongestTrace) fail(Fault::invalid, "{} lasts over 30 days; record it again", script.name);
  match_files(files, manifest, script);
  if (script.gone.size() * 2 > files.size()) {
    fail(Fault::invalid, "the release lacks {} of the {} files that {} read, such as {}; record it again on this build",
         script.gone.size(), files.size(), script.name, printable(script.gone.front()));
  }

  std::unordered_map<const TracedFile*, bool> mostly_read;
  for (const auto& [path, file] : files) mostly_read[&file] = file.read.size() * 4 >= file.size_then * 3;
  for (TraceEvent& event : events) {
    if (event.use == Use::read) {
      const TracedFile& file = files.at(event.path);
      if (!file.now) continue;
      event.path = file.now->path();
      event.range = range_now(event.range, file, mostly_read.at(&file));
      event.file_size = file.now->size();
    }
    script.events.push_back(std::move(event));
  }
  return script;
}

}  // namespace sprout::ops::simulation
