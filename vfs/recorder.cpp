#include "vfs/recorder.hpp"

#include <mutex>
#include <set>
#include <unordered_map>

#include "core/clock.hpp"
#include "core/format/trace.hpp"
#include "core/range_set.hpp"

namespace sprout::vfs {
namespace {

constexpr int64_t kShortestWait = 5;  // milliseconds

int64_t started_at(const std::string& trace_path) {
  Bytes head(4096, '\0');
  head.resize(os::File(trace_path, os::Open::read).read_at(0, head));
  return decode_trace_header(head, trace_path);
}

class TraceWriter {
 public:
  TraceWriter(const std::string& path, bool streams)
      : started_(started_at(path)), streams_(streams), file_(path, os::Open::append) {}

  void note(Use use, std::string_view path) {
    const std::scoped_lock lock(mutex_);
    if (seen_.emplace(use, path).second) append(TraceEvent{.use = use, .path = std::string(path)});
  }

  // A stand-in's offsets say nothing about the real file's, so its use counts as all of the file.
  void note_read(const File& file, size_t level, Range range) {
    const uint64_t size = file.stat().sizes[0];
    range = level == 0 ? Range{range.begin, std::min(range.end, size)} : Range{0, size};
    const std::string path = file.path();
    const std::scoped_lock lock(mutex_);
    if (read_[path].add(range)) append(TraceEvent{.use = Use::read, .path = path, .range = range, .file_size = size});
  }

  void note_prefetch(const TracePrefetch& prefetch) {
    const std::scoped_lock lock(mutex_);
    if (prefetched_[{prefetch.path, prefetch.tag, prefetch.priority}].add(prefetch.range)) append(prefetch);
  }

  // Notes, when the result is dropped, how long the call that it covers waited.
  std::shared_ptr<void> time_wait(std::string path, const Wait& wait) {
    if (!streams_ || !wait.allowed()) return nullptr;
    return {nullptr, [this, began = now(), path = std::move(path)](void*) {
              const int64_t waited = now() - began;
              const std::scoped_lock lock(mutex_);
              try {
                if (waited >= kShortestWait) file_.append(encode_trace_wait(began, waited, path));
              } catch (const Error&) {  // the next use reports a full disk
              }
            }};
  }

 private:
  int64_t now() const { return std::max<int64_t>(0, unix_time_in<std::chrono::milliseconds>() - started_); }

  template <class Event>
  void append(Event event) const {
    event.time = now();
    file_.append(encode(event));
  }

  int64_t started_;
  bool streams_;
  os::File file_;
  std::mutex mutex_;
  std::set<std::pair<Use, std::string>> seen_;
  std::unordered_map<std::string, RangeSet> read_;
  std::map<std::tuple<std::string, std::string, Priority>, RangeSet> prefetched_;  // by path and tag
};

// Each use is noted before it is made: the game wanted the bytes then, even if they came late or never.
class RecordedFile final : public File {
 public:
  RecordedFile(std::unique_ptr<File> file, TraceWriter& trace) : file_(std::move(file)), trace_(trace) {}

  const Stat& stat() const override { return file_->stat(); }
  std::string path() const override { return file_->path(); }
  uint64_t resident(size_t level) const override { return file_->resident(level); }
  std::shared_ptr<void> hold() const override { return file_->hold(); }
  std::optional<size_t> best_level() const override { return file_->best_level(); }

  size_t read(size_t level, uint64_t offset, std::span<char> out, const Wait& wait) const override {
    trace_.note_read(*file_, level, {offset, offset + out.size()});
    const auto timed = trace_.time_wait(path(), wait);
    return file_->read(level, offset, out, wait);
  }

  View view(size_t level, Range range, const Wait& wait) const override {
    trace_.note_read(*file_, level, range);
    const auto timed = trace_.time_wait(path(), wait);
    return file_->view(level, range, wait);
  }

  void require(size_t level, const Wait& wait) const override {
    trace_.note_read(*file_, level, kWholeFile);
    const auto timed = trace_.time_wait(path(), wait);
    file_->require(level, wait);
  }

  Withdraw prefetch(size_t level, Range range, Importance importance, Arrival arrival) const override {
    const Range within{range.begin, std::min(range.end, stat().sizes[0])};
    if (level == 0)
      trace_.note_prefetch(
          {.path = path(), .range = range == kWholeFile ? range : within, .priority = importance.priority});
    return file_->prefetch(level, range, importance, std::move(arrival));
  }

 private:
  std::unique_ptr<File> file_;
  TraceWriter& trace_;
};

class RecordedContent final : public Content {
 public:
  RecordedContent(std::unique_ptr<Content> content, const std::string& trace_path)
      : trace_(trace_path, !content->release().version.empty()), content_(std::move(content)) {}

  std::optional<Stat> lookup(std::string_view path, const Wait& wait) const override {
    trace_.note(Use::lookup, path);
    const auto timed = trace_.time_wait(std::string(path), wait);
    return content_->lookup(path, wait);
  }

  std::optional<Stat> stat(std::string_view path, const Wait& wait) const override {
    trace_.note(Use::lookup, path);
    const auto timed = trace_.time_wait(std::string(path), wait);
    return content_->stat(path, wait);
  }

  std::vector<Listed> list(std::string_view folder, const Wait& wait) const override {
    trace_.note(Use::list, folder);
    const auto timed = trace_.time_wait(std::string(folder), wait);
    return content_->list(folder, wait);
  }

  std::unique_ptr<File> open(std::string_view path, const Wait& wait) const override {
    trace_.note(Use::lookup, path);
    const auto timed = trace_.time_wait(std::string(path), wait);
    return std::make_unique<RecordedFile>(content_->open(path, wait), trace_);
  }

  void prefetch(std::string_view path, std::string_view tag, Priority priority, Arrival arrival) const override {
    trace_.note_prefetch({.path = std::string(path), .tag = std::string(tag), .priority = priority});
    content_->prefetch(path, tag, priority, std::move(arrival));
  }

  void prefetch_coarsest(std::string_view path, Arrival arrival) const override {
    trace_.note_prefetch({.path = std::string(path)});
    content_->prefetch_coarsest(path, std::move(arrival));
  }

  bool prefetch_name(std::string_view path, const Arrival& arrival) const override {
    return content_->prefetch_name(path, arrival);
  }

  void fetch_path(std::string_view path, std::string_view tag, Priority priority, PathArrival arrival) const override {
    content_->fetch_path(path, tag, priority, std::move(arrival));
  }

  void count(const std::vector<Need>& needs, Priority priority, Counted counted) const override {
    content_->count(needs, priority, std::move(counted));
  }

  Transfers transfers() const override { return content_->transfers(); }
  void report_ping(uint32_t milliseconds) const override { content_->report_ping(milliseconds); }
  void set_idle(bool idle) const override { content_->set_idle(idle); }
  ReleaseInfo release() const override { return content_->release(); }
  Lookup lookup_style() const override { return content_->lookup_style(); }

 private:
  mutable TraceWriter trace_;
  std::unique_ptr<Content> content_;
};

}  // namespace

std::unique_ptr<Content> record(std::unique_ptr<Content> content, const std::string& trace_path) {
  return std::make_unique<RecordedContent>(std::move(content), trace_path);
}

}  // namespace sprout::vfs
