#include "server_tools/publish/traced_use.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/files.hpp"
#include "core/path.hpp"
#include "server_tools/publish/later_order.hpp"
#include "server_tools/publish/moved_files.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kMargin = 32'000;        // the kernel's read-ahead varies from run to run
constexpr uint64_t kMaxDrift = 256'000;     // how far content is followed in a file whose size changed
constexpr uint64_t kSmallFile = 1'000'000;  // taken whole when its size changed
constexpr uint64_t kMaxContinuation = 8'000'000;
constexpr int64_t kSameMoment = 500;  // milliseconds

// Finds the build's file for a traced path.
class FileMatcher {
 public:
  FileMatcher(const Build& build, const Manifest& manifest) : build_(build), manifest_(manifest) {}

  std::optional<size_t> match(const TraceEvent& event) {
    const auto [known, is_new] = matches_.try_emplace(event.path);
    if (!is_new) return known->second;
    const std::optional<Entry> entry = manifest_.resolve(event.path);
    known->second = entry && entry->kind == os::FileKind::file ? build_.find(entry->path()) : find_moved(event);
    if (!known->second) vanished_.push_back(event.path);
    return known->second;
  }

  const std::vector<std::string>& vanished() const { return vanished_; }
  size_t path_count() const { return matches_.size(); }

 private:
  static bool is_accented(std::string_view path) {
    return std::ranges::any_of(path, [](unsigned char c) { return c >= 0x80; });
  }

  std::optional<size_t> find_moved(const TraceEvent& event) {
    for (; indexed_ < build_.entries.size(); ++indexed_) {
      const EntryDraft& entry = build_.entries[indexed_];
      if (entry.kind != os::FileKind::file) continue;
      moved_.add(entry.path, entry.levels[0].size());
      if (is_accented(entry.path)) accented_.emplace(compose(entry.path), indexed_);
    }
    if (const auto same = accented_.find(compose(event.path)); same != accented_.end()) return same->second;
    const std::optional<std::string> path = moved_.find(event.path, event.file_size);
    return path ? build_.find(*path) : std::nullopt;
  }

  const Build& build_;
  const Manifest& manifest_;
  std::unordered_map<std::string_view, std::optional<size_t>> matches_;
  MovedFiles moved_;
  std::unordered_map<std::string, size_t> accented_;  // composed, as another system may spell accents apart
  size_t indexed_ = 0;
  std::vector<std::string> vanished_;
};

Range widen(Range range, uint64_t margin, uint64_t size) {
  return {range.begin - std::min(range.begin, margin), std::min(size, range.end + margin)};
}

// Where the bytes of a read may lie in the file as it is now.
std::vector<Range> ranges_now(const TraceEvent& event, uint64_t size) {
  const uint64_t then = event.file_size;
  if (size == then) return {widen(event.range, kMargin, size)};
  if (size <= kSmallFile) return {{0, size}};
  const uint64_t drift = std::max(size, then) - std::min(size, then);
  std::vector<Range> ranges = {widen(event.range, kMargin + std::min(drift, kMaxDrift), size)};
  if (drift > kMaxDrift && event.range.end + kSmallFile > then) {
    // An archive's directory keeps its distance from the end.
    const uint64_t from_end = then - std::min(then, event.range.begin);
    ranges.push_back(widen({size - std::min(size, from_end), size}, kMaxDrift, size));
  }
  return ranges;
}

// Most of it, unless what is left is too much to take on a guess.
bool is_mostly_read(uint64_t read, uint64_t size) { return read * 4 >= size * 3 && size - read <= kMaxContinuation; }

Range open_at_end(Range range, uint64_t size) { return {range.begin, range.end >= size ? kWholeFile.end : range.end}; }

// A stream is read from its start, and perhaps at its end for its length.
std::optional<Range> continuation(const RangeSet& read, uint64_t size) {
  const std::vector<Range> ranges = read.ranges();
  if (ranges[0].begin > 0 || ranges.size() > 2 || (ranges.size() == 2 && ranges[1].end < size)) return std::nullopt;
  return open_at_end({0, ranges[0].end + kMaxContinuation}, size);
}

void report_vanished(const FileMatcher& matcher, Notices& notices) {
  if (matcher.vanished().empty()) return;
  const std::string list = indented_list(matcher.vanished());
  if (matcher.vanished().size() * 2 > matcher.path_count()) {
    notices.warn("most files that the traces read are not in this build; record them again:" + list);
  } else {
    notices.note("the traces read files that are not in this build:" + list);
  }
}

// Hundreds of traces are held at once, and most of their events only carry on from the one before.
bool carries_on(const TraceEvent& last, const TraceEvent& event) {
  return event.use == Use::read && last.use == Use::read && event.range.begin == last.range.end &&
         event.time - last.time <= kSameMoment && event.file_size == last.file_size && event.path == last.path;
}

struct TraceUse {
  std::vector<TracedRead> reads;
  std::vector<TracedRead> continuations;
};

TraceUse match_trace(const Trace& trace, const Build& build, FileMatcher& matcher) {
  std::vector<TracedRead> reads;
  std::unordered_map<size_t, RangeSet> covered;
  for (const TraceEvent& event : trace) {
    const std::optional<size_t> entry = event.use == Use::read ? matcher.match(event) : std::nullopt;
    if (!entry) continue;
    for (const Range range : ranges_now(event, build.sources[*entry].info.size)) {
      if (covered[*entry].add(range)) reads.push_back({*entry, range, event.time});
    }
  }

  TraceUse use;
  std::unordered_map<size_t, bool> taken_whole;
  for (const TracedRead& read : reads) {
    const Source& source = build.sources[read.entry];
    const auto [whole, is_first] = taken_whole.try_emplace(read.entry);
    if (is_first) {
      whole->second = source.program || is_mostly_read(covered[read.entry].size(), source.info.size);
      const auto rest = continuation(covered[read.entry], source.info.size);
      if (whole->second) use.reads.push_back({read.entry, kWholeFile, read.time});
      if (!whole->second && rest) use.continuations.push_back({read.entry, *rest});
    }
    if (!whole->second) use.reads.push_back({read.entry, open_at_end(read.range, source.info.size), read.time});
  }
  return use;
}

void note_paths(const Trace& trace, uint32_t number, TracedUse& use) {
  for (const TraceEvent& event : trace) {
    if (!is_canonical(event.path)) continue;
    std::vector<uint32_t>& users = use.paths[{event.use == Use::list ? Use::list : Use::lookup, event.path}];
    if (users.empty() || users.back() != number) users.push_back(number);
  }
}

}  // namespace

std::vector<Trace> load_traces(const std::vector<std::string>& files) {
  std::vector<Trace> traces;
  for (const std::string& file : files) {
    Trace& trace = traces.emplace_back();
    for (TraceEvent& event : decode_trace(read_file(file, kMaxTraceSize), file)) {
      if (!trace.empty() && carries_on(trace.back(), event)) {
        trace.back().range.end = event.range.end;
      } else {
        trace.push_back(std::move(event));
      }
    }
  }
  return traces;
}

TracedUse match_traces(std::span<const Trace> traces, const Build& build, const Config& config,
                       const Manifest& manifest, Notices& notices) {
  TracedUse use;
  FileMatcher matcher(build, manifest);
  std::unordered_map<size_t, RangeSet> at_first_play;
  std::set<size_t> continued;
  for (uint32_t number = 0; number < traces.size(); ++number) {
    note_paths(traces[number], number, use);
    TraceUse one = match_trace(traces[number], build, matcher);
    if (number == 0 && one.reads.empty()) {
      notices.warn("the first trace reads none of this build's files, so the boot set is a guess; record it again");
    }
    for (const TracedRead& rest : one.continuations) {
      if ((number == 0 || is_filled(build.entries[rest.entry], config)) && continued.insert(rest.entry).second)
        use.continuations.push_back(rest);
    }
    if (number == 0) {
      for (const TracedRead& read : one.reads) at_first_play[read.entry].add(read.range);
      use.reads = std::move(one.reads);
    } else {
      std::erase_if(one.reads, [&](const TracedRead& read) { return at_first_play[read.entry].covers(read.range); });
      use.later.push_back(std::move(one.reads));
    }
  }
  report_vanished(matcher, notices);
  use.later_in_order = order_later_reads(build, config, use);
  return use;
}

}  // namespace sprout::ops
