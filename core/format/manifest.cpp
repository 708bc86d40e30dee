#include "core/format/manifest.hpp"

#include <algorithm>
#include <map>

#include "core/format/bounds.hpp"
#include "core/format/record_parts.hpp"
#include "core/format/tree_writer.hpp"
#include "core/path.hpp"

// Keys: 'e' folder 0 name, so that a folder's entries lie together; and 'x' folder 0 name 0 level end, for the extents
// of a long chunk list, so that a read finds its own without the rest; and 't' name 0 number, for the parts of
// a list of tied files.
namespace sprout {
namespace {

constexpr const char* kWhat = "an entry in the list of files";
constexpr char kEntry = 'e';
constexpr char kTies = 't';
constexpr char kExtent = 'x';
constexpr size_t kMaxShortList = 16;
constexpr size_t kMaxExtentChunks = 256;
// Past its first few, a file's chunks stand for at least this many times the bytes that list them.
constexpr uint64_t kLeastBytesPerListed = 8;
constexpr uint64_t kFewListedBytes = 100'000;
constexpr size_t kListPartSize = 2'000;
constexpr size_t kMaxLinkHops = 40;
constexpr uint8_t kOnDisk = 1;
constexpr uint8_t kPreviousStandsIn = 2;
constexpr uint8_t kNeeds = 4;
constexpr uint8_t kGrouped = 8;
constexpr std::array<std::string_view, 5> kPriorityNames = {"boot", "high", "normal", "low", "on-demand"};

Bytes make_key(std::string_view folder, std::string_view name) {
  Bytes key(folder.size() + name.size() + 2, '\0');
  key[0] = kEntry;
  folder.copy(&key[1], folder.size());
  name.copy(&key[folder.size() + 2], name.size());
  return key;
}

std::string key_path(ByteView key) {
  const size_t split = key.find('\0');
  return join(key.substr(1, split - 1), key.substr(split + 1));
}

Bytes chunk_list(std::span<const ChunkRef> chunks) {
  BinaryWriter out;
  for (const ChunkRef& chunk : chunks) write_chunk_ref(out, chunk);
  return out.take();
}

Bytes list_prefix(ByteView name) { return Bytes(1, kTies).append(name).append(1, '\0'); }

using TieLists = std::map<std::string_view, const TieList*>;

void gather_lists(const TieList* list, TieLists& lists) {
  if (list == nullptr || !lists.emplace(list->name, list).second) return;
  for (const auto& inner : list->lists) gather_lists(inner.get(), lists);
}

void write_list(TreeWriter& out, const TieList& list) {
  std::vector<std::string> items = list.paths;
  for (const auto& inner : list.lists) items.push_back('/' + inner->name);
  BinaryWriter part;
  for (size_t i = 0, number = 0; i < items.size(); ++i) {
    if (part.counted(items[i]).view().size() < kListPartSize && i + 1 < items.size()) continue;
    Bytes key = list_prefix(list.name);
    append_sortable(key, number++);
    out.add(key, part.take());
  }
}

bool is_short(const LevelDraft& level) { return level.chunks.size() <= kMaxShortList; }

Bytes encode(const EntryDraft& entry, ByteView key) {
  std::string tags;
  for (const std::string& tag : entry.tags) tags.append(tag).append(1, '\n');
  BinaryWriter out;
  out.fixed(entry.kind).fixed(entry.priority).varint(entry.mode);
  out.varint((entry.on_disk ? kOnDisk : 0) | (entry.previous_stands_in ? kPreviousStandsIn : 0) |
             (entry.needs ? kNeeds : 0) | (entry.group ? kGrouped : 0));
  if (entry.needs) out.counted(entry.needs->name);
  if (entry.group) out.counted(entry.group->name);
  out.counted(key_path(key) == entry.path ? "" : entry.path).counted(tags).counted(entry.link_target);
  out.varint(entry.levels.size());
  for (const LevelDraft& level : entry.levels) {
    out.varint(level.size()).varint(level.recipe).varint(level.paddable ? 1 : 0);
    out.counted(is_short(level) ? chunk_list(level.chunks) : "");
  }
  return out.take();
}

[[noreturn]] void refuse_path() {
  fail(Fault::corrupt, "the release names a path that is not allowed; tell the game's publisher");
}

Entry decode(const Tree::Record& record) {
  BinaryReader in(record.value, kWhat);
  Entry entry;
  entry.key = record.key;
  entry.kind = in.at_most(os::FileKind::link);
  entry.priority = in.at_most(Priority::on_demand);
  entry.mode = in.at_most(0777U);
  const uint64_t flags = in.varint();
  entry.on_disk = (flags & kOnDisk) != 0;
  entry.previous_stands_in = (flags & kPreviousStandsIn) != 0;
  if ((flags & kNeeds) != 0) entry.needs = in.counted();
  if ((flags & kGrouped) != 0) entry.group = in.counted();
  entry.spelling = in.counted();
  entry.tags = in.counted();
  entry.link_target = in.counted();
  if ((!entry.spelling.empty() && !is_canonical(entry.spelling)) || entry.link_target.size() > kMaxPathSize) {
    refuse_path();
  }
  entry.level_count = in.at_most(kMaxLevels);
  in.require((entry.kind == os::FileKind::file) == (entry.level_count > 0));
  for (size_t i = 0; i < entry.level_count; ++i) {
    entry.levels[i] = {in.varint(), in.at_most(UINT32_MAX), in.varint() != 0, in.counted()};
    if (entry.levels[i].size > kMaxFileSize) {
      fail(Fault::corrupt, "a file passes the limit of {} bytes; tell the game's publisher", kMaxFileSize);
    }
  }
  return entry;
}

// For entries whose paths the caller did not spell itself: not even a signed manifest may name a path outside.
// Each lies under its own path's key, so none has a twin, and no folder holds itself.
// `sound_folder` remembers the last one that passed, as a million entries have few.
Entry decode_checked(const Tree::Record& record, Lookup lookup, ByteView& sound_folder) {
  const Entry entry = decode(record);
  const ByteView folder = record.key.substr(0, record.key.find('\0') + 1);
  const std::string_view name = record.key.substr(folder.size());
  const auto is_plain = [](char c) { return c != '/' && c != '\\' && c != '\0'; };
  if (lookup == Lookup::exact && entry.spelling.empty() && !folder.empty() && folder == sound_folder && !name.empty() &&
      name.front() != '.' && record.key.size() <= kMaxPathSize && std::ranges::all_of(name, is_plain)) {
    return entry;
  }
  const std::string path = entry.path();
  if (path.empty() || !is_canonical(path) || entry_key(path, lookup) != record.key || entry.name() != name_of(path)) {
    refuse_path();
  }
  sound_folder = folder;
  return entry;
}

// For a path that has no entry: whether neither its spelling nor a link can lead elsewhere. Games probe for many such.
bool is_plainly_absent(const Manifest& manifest, std::string_view path) {
  if (!is_canonical(path) || path.find('\\') != std::string_view::npos) return false;
  for (size_t slash = 0; (slash = path.rfind('/')) != std::string_view::npos;) {
    path = path.substr(0, slash);
    if (const std::optional<Entry> above = manifest.find(path)) return above->kind != os::FileKind::link;
  }
  return true;
}

}  // namespace

std::string_view to_string(Priority priority) { return kPriorityNames.at(static_cast<size_t>(priority)); }

std::optional<Priority> parse_priority(std::string_view text) {
  const auto index = static_cast<size_t>(std::ranges::find(kPriorityNames, text) - kPriorityNames.begin());
  return index < kPriorityNames.size() ? std::optional(static_cast<Priority>(index)) : std::nullopt;
}

std::string Entry::path() const { return spelling.empty() && !key.empty() ? key_path(key) : std::string(spelling); }

std::string_view Entry::name() const { return spelling.empty() ? key.substr(key.find('\0') + 1) : name_of(spelling); }

std::vector<std::string_view> Entry::tag_list() const {
  std::vector<std::string_view> result;
  for (size_t begin = 0, end = 0; (end = tags.find('\n', begin)) != ByteView::npos; begin = end + 1) {
    result.push_back(tags.substr(begin, end - begin));
  }
  return result;
}

uint64_t LevelDraft::size() const {
  uint64_t total = 0;
  for (const ChunkRef& chunk : chunks) total += chunk.size;
  return total;
}

Bytes entry_key(std::string_view path, Lookup lookup) {
  if (lookup == Lookup::windows) return entry_key(fold(path), Lookup::exact);
  // Not parent_of, which on Windows also splits at a backslash.
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? make_key("", path) : make_key(path.substr(0, slash), path.substr(slash + 1));
}

Bytes listing_prefix(std::string_view folder, Lookup lookup) {
  return make_key(lookup == Lookup::windows ? fold(folder) : folder, "");
}

FolderPrefixes prefixes_below(std::string_view folder, Lookup lookup) {
  const Bytes own = listing_prefix(folder, lookup);
  const Bytes deeper = own.substr(0, own.size() - 1) + '/';
  return {{own, deeper}, {kExtent + own.substr(1), kExtent + deeper.substr(1)}};
}

Bytes extent_key(ByteView entry_key, size_t level, uint64_t end) {
  Bytes key(entry_key);
  key[0] = kExtent;
  key.append(1, '\0').append(1, static_cast<char>(level));
  append_sortable(key, end);
  return key;
}

std::optional<Entry> Manifest::find(std::string_view path) const {
  if (path.empty()) return Entry{.kind = os::FileKind::folder, .mode = 0755};
  const auto record = tree_.find(entry_key(path, lookup_));
  return record ? std::optional(decode(*record)) : std::nullopt;
}

std::optional<Entry> Manifest::resolve(std::string_view path) const {
  std::optional<Entry> here = find(path);
  if (here ? here->kind != os::FileKind::link : is_plainly_absent(*this, path)) return here;
  std::string rest(path);
  if (lookup_ == Lookup::windows) std::ranges::replace(rest, '\\', '/');
  here = find("");
  for (size_t hops = 0; here && !rest.empty();) {
    const std::string name = rest.substr(0, rest.find('/'));
    rest.erase(0, name.size() + 1);
    if (name.empty() || name == ".") continue;
    const std::string folder = here->path();
    if (here->kind != os::FileKind::folder || (name == ".." && folder.empty())) return std::nullopt;
    const std::optional<Entry> next = find(name == ".." ? std::string(parent_of(folder)) : join(folder, name));
    if (next && next->kind == os::FileKind::link) {
      if (++hops > kMaxLinkHops || next->link_target.starts_with('/')) return std::nullopt;
      rest = join(next->link_target, rest);
    } else {
      here = next;
    }
  }
  return here;
}

void Manifest::list(std::string_view folder, const std::function<void(const Entry&)>& visit) const {
  ByteView sound_folder;
  tree_.scan(listing_prefix(folder, lookup_), {}, [&](const Tree::Record& record) {
    visit(decode_checked(record, lookup_, sound_folder));
    return true;
  });
}

void Manifest::walk(const std::function<bool(const Entry&)>& visit, ByteView from) const {
  EntryTally tally;
  ByteView sound_folder;
  tree_.scan({&kEntry, 1}, from, [&](const Tree::Record& record) {
    const Entry entry = decode_checked(record, lookup_, sound_folder);
    tally.add(entry);
    return visit(entry);
  });
}

void Manifest::each_extent(const Entry& entry, size_t level, Range range,
                           const std::function<void(const Extent&)>& visit) const {
  const Level& contents = entry.levels.at(level);
  range.end = std::min(range.end, contents.size);
  if (range.begin >= range.end) return;
  if (!contents.chunks.empty()) return visit({{0, contents.size}, contents.chunks});

  const Bytes from = extent_key(entry.key, level, range.begin + 1);
  const ByteView prefix = ByteView(from).substr(0, from.size() - sizeof(uint64_t));
  uint64_t reached = range.begin;
  uint64_t listed = 0;
  tree_.scan(prefix, from, [&](const Tree::Record& record) {
    uint64_t end = 0;
    for (const char byte : record.key.substr(prefix.size())) end = end << 8 | static_cast<uint8_t>(byte);
    BinaryReader in(record.value, kWhat);
    const uint64_t begin = end - in.at_most(end);
    in.require(reached < end && end <= contents.size && (reached == range.begin ? begin <= reached : begin == reached));
    listed += record.value.size();
    if (listed > kFewListedBytes + (end - range.begin) / kLeastBytesPerListed) {
      fail(Fault::corrupt, "the release cuts {} into too many chunks; tell the game's publisher", entry.path());
    }
    visit({{begin, end}, in.rest()});
    reached = end;
    return reached < range.end;
  });
  if (reached < range.end) fail(Fault::corrupt, "the release lacks part of the chunk list of {}", entry.path());
}

std::vector<ChunkRef> Manifest::chunks(const Entry& entry, size_t level) const {
  std::vector<ChunkRef> result;
  each_chunk(entry, level, kWholeFile, [&](uint64_t, const ChunkRef& chunk) { result.push_back(chunk); });
  return result;
}

bool Manifest::each_listed(ByteView list, const std::function<bool(std::string_view)>& visit) const {
  bool going = true;
  tree_.scan(list_prefix(list), {}, [&](const Tree::Record& record) {
    for (BinaryReader in(record.value, kWhat); going && !in.done();) going = visit(in.counted());
    return going;
  });
  return going;
}

void Manifest::each_named_chunk(const std::function<void(const ChunkRef&)>& visit) const {
  const auto visit_list = [&](ByteView list) {
    for (BinaryReader in(list, kWhat); !in.done();) visit(read_chunk_ref(in));
  };
  walk([&](const Entry& entry) {
    for (size_t level = 0; level < entry.level_count; ++level) visit_list(entry.levels[level].chunks);
    return true;
  });
  tree_.scan({&kExtent, 1}, {}, [&](const Tree::Record& record) {
    BinaryReader in(record.value, kWhat);
    in.varint();
    visit_list(in.rest());
    return true;
  });
}

void each_draft_extent(std::span<const EntryDraft> entries, Lookup lookup, const ExtentVisitor& visit) {
  for (const EntryDraft& entry : entries) {
    const Bytes key = entry_key(entry.path, lookup);
    for (size_t level = 0; level < entry.levels.size(); ++level) {
      const std::span<const ChunkRef> chunks = entry.levels[level].chunks;
      uint64_t end = 0;
      for (size_t first = 0, i = 0; i < chunks.size(); ++i) {
        end += chunks[i].size;
        const size_t count = i + 1 - first;
        const bool cut = count == kMaxExtentChunks || (count >= kMaxShortList && chunks[i].hash.head() % 32 == 0);
        if (!cut && i + 1 < chunks.size()) continue;
        visit(extent_key(key, level, end), entry.levels[level], chunks.subspan(first, count));
        first = i + 1;
      }
    }
  }
}

void write_manifest(TreeWriter& out, std::span<const EntryDraft> entries, Lookup lookup) {
  TieLists lists;
  for (const EntryDraft& entry : entries) {
    const Bytes key = entry_key(entry.path, lookup);
    out.add(key, encode(entry, key));
    for (const TieList* list : {entry.needs.get(), entry.group.get()}) gather_lists(list, lists);
  }
  for (const auto& [name, list] : lists) write_list(out, *list);
  each_draft_extent(entries, lookup, [&](ByteView key, const LevelDraft& level, std::span<const ChunkRef> chunks) {
    if (is_short(level)) return;
    uint64_t size = 0;
    for (const ChunkRef& chunk : chunks) size += chunk.size;
    out.add(key, BinaryWriter().varint(size).raw(chunk_list(chunks)).view());
  });
}

}  // namespace sprout
