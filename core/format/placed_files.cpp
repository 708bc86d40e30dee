#include "core/format/placed_files.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "core/running_hash.hpp"

namespace sprout {
namespace {

constexpr uint8_t kVersion = 1;
constexpr const char* kWhat = "the record of the game's files";
constexpr size_t kHeadSize = 1 + sizeof(PlacedSummary) + sizeof(uint64_t);
constexpr size_t kAppendSize = 100'000;

void write_entry(BinaryWriter& out, const PlacedEntry& entry) {
  out.counted(entry.path).fixed(entry.kind).varint(entry.mode).counted(entry.link_target);
  out.varint(entry.stamp.size).fixed(entry.stamp.modified).varint(entry.stamp.id).varint(entry.stamp.mode);
  out.varint(entry.chunks.count).raw(entry.chunks.bytes);
  out.fixed(entry.step).varint(entry.patched.size());
  for (const Range& range : entry.patched) out.varint(range.begin).varint(range.size());
}

PlacedHead read_head(BinaryReader& in) {
  return {in.counted(), in.at_most(os::FileKind::link), in.at_most(0777U), in.counted()};
}

ChunkList read_chunks(BinaryReader& in) {
  const uint64_t count = in.varint();
  const char* first = in.raw(0).data();
  uint64_t size = 0;
  for (uint64_t left = count; left > 0; --left) size += read_chunk_ref(in).size;
  return {{first, in.raw(0).data()}, count, size};
}

PlacedEntry read_entry(BinaryReader& in) {
  PlacedEntry entry;  // with braces GCC would first clear it, which takes as long as reading it
  static_cast<PlacedHead&>(entry) = read_head(in);
  entry.stamp = {in.varint(), in.fixed<int64_t>(), in.varint(), in.at_most(0777U)};
  entry.chunks = read_chunks(in);
  entry.step = in.at_most(Step::with_folder);
  for (uint64_t left = in.varint(); left > 0; --left) {
    const uint64_t begin = in.at_most(kMaxFileSize);
    entry.patched.push_back({begin, begin + in.at_most(kMaxFileSize)});
  }
  return entry;
}

std::string_view path_at(ByteView bytes, uint64_t start) { return BinaryReader(bytes.substr(start), kWhat).counted(); }

// What precedes the checksum at the end, if that holds.
std::optional<ByteView> checked(ByteView bytes) {
  if (bytes.size() < kHeadSize) return std::nullopt;
  const ByteView body = bytes.substr(0, bytes.size() - sizeof(uint64_t));
  const bool sound = BinaryReader(bytes.substr(body.size()), kWhat).fixed<uint64_t>() == checksum(body);
  return sound ? std::optional(body) : std::nullopt;
}

PlacedSummary read_summary(BinaryReader& in) {
  in.version(kVersion);
  return in.fixed<PlacedSummary>();
}

}  // namespace

std::vector<ChunkRef> ChunkList::decode() const {
  std::vector<ChunkRef> chunks;
  chunks.reserve(count);
  each([&](const ChunkRef& chunk, const char*) { chunks.push_back(chunk); });
  return chunks;
}

PlacedEntry PlacedFiles::operator[](size_t index) const {
  BinaryReader in(body_->bytes.substr(body_->starts[index]), kWhat);
  return read_entry(in);
}

PlacedHead PlacedFiles::head(size_t index) const {
  BinaryReader in(body_->bytes.substr(body_->starts[index]), kWhat);
  return read_head(in);
}

std::string_view PlacedFiles::path(size_t index) const { return path_at(body_->bytes, body_->starts[index]); }

size_t PlacedFiles::lower_bound(std::string_view path) const {
  if (!body_) return 0;
  const auto path_of = [&](uint64_t start) { return path_at(body_->bytes, start); };
  return static_cast<size_t>(std::ranges::lower_bound(body_->starts, path, {}, path_of) - body_->starts.begin());
}

std::optional<size_t> PlacedFiles::find(std::string_view path) const {
  const size_t index = lower_bound(path);
  return index < size() && this->path(index) == path ? std::optional(index) : std::nullopt;
}

PlacedFilesWriter::PlacedFilesWriter(std::string scratch_folder)
    : body_(std::make_shared<PlacedFiles::Body>(PlacedFiles::Body{BulkBytes(std::move(scratch_folder))})) {}

void PlacedFilesWriter::add(const PlacedEntry& entry) {
  if (waiting_.view().size() >= kAppendSize) {
    body_->held.append(waiting_.view());
    waiting_.clear();
  }
  body_->starts.push_back(body_->held.size() + waiting_.view().size());
  write_entry(waiting_, entry);
  bytes_ += entry.chunks.size;
}

PlacedFiles PlacedFilesWriter::finish(PlacedSummary summary) {
  body_->held.append(waiting_.take());
  body_->bytes = body_->held.view();
  // A merge sort, as a manifest's order is nearly this one.
  std::ranges::stable_sort(body_->starts, {}, [&](uint64_t start) { return path_at(body_->bytes, start); });
  PlacedFiles files;
  files.summary = summary;
  files.summary.bytes = bytes_;
  files.body_ = std::move(body_);
  return files;
}

std::optional<size_t> ParentFinder::operator()(size_t index) {
  const std::string_view parent = parent_of(list_.path(index));
  if (parent != std::exchange(path_, parent)) found_ = list_.find(parent);
  return found_;
}

bool is_placeable(std::string_view path) {
  if (path.empty() || !is_canonical(path)) return false;
  const std::string first = fold(take_name(path));
  // The second is the short name that Windows gives the first.
  return first != kOwnFolder && !first.starts_with("sprout~");
}

void save_placed(const std::string& path, const PlacedFiles& files) {
  save_placed(path, files.summary, files.size(), [&](size_t i) { return files[i]; });
}

void save_placed(const std::string& path, const PlacedSummary& summary, size_t count,
                 const std::function<PlacedEntry(size_t)>& entry_at) {
  replace_file_in_parts(path, [&](const AppendBytes& append) {
    BinaryWriter out;
    RunningHash sum;
    out.fixed(kVersion).fixed(summary);
    out.fixed(checksum(out.view()));
    for (size_t i = 0; i < count; ++i) {
      write_entry(out, entry_at(i));
      if (out.view().size() < kAppendSize) continue;
      sum.add(out.view());
      append(out.view());
      out.clear();
    }
    sum.add(out.view());
    append(out.fixed(sum.checksum()).view());
  });
}

std::optional<PlacedFiles> load_placed(const std::string& path) {
  const std::optional<os::File> file = os::File::open_if_exists(path);
  if (!file) return std::nullopt;
  const auto body = std::make_shared<PlacedFiles::Body>(PlacedFiles::Body{BulkBytes(*file)});
  body->bytes = checked(body->held.view()).value_or(ByteView());
  if (body->bytes.size() < kHeadSize) return std::nullopt;
  BinaryReader in(body->bytes, kWhat);
  PlacedFiles files;
  files.summary = read_summary(in);
  in.fixed<uint64_t>();
  while (!in.done()) {
    body->starts.push_back(static_cast<uint64_t>(in.raw(0).data() - body->bytes.data()));
    in.require(is_placeable(read_entry(in).path));
  }
  files.body_ = body;
  return files;
}

std::optional<PlacedSummary> load_placed_summary(const std::string& path) {
  const auto file = os::File::open_if_exists(path);
  Bytes head(kHeadSize, '\0');
  head.resize(file ? file->read_at(0, head) : 0);
  if (!checked(head)) return std::nullopt;
  BinaryReader in(head, kWhat);
  return read_summary(in);
}

}  // namespace sprout
