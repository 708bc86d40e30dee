#include "core/format/placed_files.hpp"

#include <algorithm>

#include "core/files.hpp"

namespace sprout {
namespace {

constexpr uint8_t kVersion = 1;
constexpr const char* kWhat = "the record of the game's files";
constexpr size_t kHeadSize = 1 + sizeof(PlacedSummary) + sizeof(uint64_t);

void write_entry(BinaryWriter& out, const PlacedEntry& entry) {
  out.counted(entry.path).fixed(entry.kind).varint(entry.mode).counted(entry.link_target);
  out.varint(entry.stamp.size).fixed(entry.stamp.modified).varint(entry.stamp.id).varint(entry.stamp.mode);
  out.varint(entry.chunks.size());
  for (const ChunkRef& chunk : entry.chunks) write_chunk_ref(out, chunk);
  out.fixed(entry.step).varint(entry.patched.size());
  for (const Range& range : entry.patched) out.varint(range.begin).varint(range.size());
}

PlacedEntry read_entry(BinaryReader& in) {
  PlacedEntry entry{std::string(in.counted()), in.at_most(os::FileKind::link), in.at_most(0777U),
                    std::string(in.counted())};
  in.require(is_placeable(entry.path));
  entry.stamp = {in.varint(), in.fixed<int64_t>(), in.varint(), in.at_most(0777U)};
  for (uint64_t left = in.varint(); left > 0; --left) entry.chunks.push_back(read_chunk_ref(in));
  entry.chunks.shrink_to_fit();
  entry.step = in.at_most(Step::patch);
  for (uint64_t left = in.varint(); left > 0; --left) {
    const uint64_t begin = in.at_most(kMaxFileSize);
    entry.patched.push_back({begin, begin + in.at_most(kMaxFileSize)});
  }
  return entry;
}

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

uint64_t PlacedEntry::size() const {
  uint64_t total = 0;
  for (const ChunkRef& chunk : chunks) total += chunk.size;
  return total;
}

const PlacedEntry* PlacedFiles::find(std::string_view path) const {
  const auto found = std::ranges::lower_bound(entries, path, std::less<>(), &PlacedEntry::path);
  return found != entries.end() && found->path == path ? &*found : nullptr;
}

bool is_placeable(std::string_view path) {
  if (path.empty() || !is_canonical(path)) return false;
  const std::string first = fold(take_name(path));
  // The second is the short name that Windows gives the first.
  return first != kOwnFolder && !first.starts_with("sprout~");
}

void save_placed(const std::string& path, const PlacedFiles& files) {
  BinaryWriter out;
  out.fixed(kVersion).fixed(files.summary);
  out.fixed(checksum(out.view()));
  for (const PlacedEntry& entry : files.entries) write_entry(out, entry);
  out.fixed(checksum(out.view()));
  replace_file(path, out.view());
}

std::optional<PlacedFiles> load_placed(const std::string& path) {
  const Bytes bytes = read_file_if_exists(path, kMaxFileSize).value_or(Bytes());
  const std::optional<ByteView> body = checked(bytes);
  if (!body || body->size() < kHeadSize) return std::nullopt;
  BinaryReader in(*body, kWhat);
  PlacedFiles files{read_summary(in)};
  in.fixed<uint64_t>();
  while (!in.done()) files.entries.push_back(read_entry(in));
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
