// A tree's pages, and the manifest and the index of packs that are kept in trees. No page's hash is checked.
#include <algorithm>
#include <filesystem>
#include <map>

#include "core/crypto/sha256.hpp"
#include "core/format/pack_index.hpp"
#include "core/format/scenes.hpp"
#include "core/format/ties.hpp"
#include "core/format/tree_writer.hpp"
#include "downloader/apply/safe_list.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace sprout::fuzz {
namespace {

// A page's number stands where its hash would.
Hash numbered(size_t number) { return {{static_cast<char>(number)}}; }

TreeRoot root_at(size_t number) { return {{{numbered(number), 1}, 0, 0, 1}, {PackId()}}; }

template <class Page>
PageLoader loader_of(const std::vector<Page>& pages) {
  return [&pages](const LocatedChunk& page) {
    return Bytes(pages[static_cast<uint8_t>(page.chunk.hash.bytes[0]) % pages.size()]);
  };
}

// The root comes last.
std::vector<Bytes> write_pages(const std::function<void(TreeWriter&)>& write) {
  std::vector<Bytes> pages;
  const auto keep = [&](ByteView page) {
    pages.emplace_back(page);
    return numbered(pages.size() - 1);
  };
  TreeWriter writer(keep, &pack_id);
  write(writer);
  writer.finish();
  return pages;
}

std::vector<Bytes> page_seeds() {
  const auto filled = [](size_t count, size_t key_size) {
    return joined(write_pages([&](TreeWriter& out) {
      for (size_t i = 0; i < count; ++i) out.add(fmt::format("e{:03}{}", i, Bytes(key_size, 'k')), "value");
    }));
  };
  return {filled(0, 0), filled(5, 1), filled(24, 700)};
}

void read_pages(ByteView input) {
  const std::vector<ByteView> pages = parts_of(input);
  const Tree tree(root_at(pages.size() - 1), loader_of(pages));
  std::optional<ByteView> last;
  tree.scan("", "", [&](const Tree::Record& record) {
    expect(!last || *last < record.key, "keys ascend, so no page is read twice");
    expect(tree.find(record.key).has_value(), "what is listed is found");
    last = record.key;
    return true;
  });
  tree.each_level("e",
                  [&](const auto& level) { expect(level.size() <= input.size() + 1, "no more pages than bytes"); });
}

std::vector<EntryDraft> sample_entries(Lookup lookup) {
  const LevelDraft small{{{sha256("a"), 700}}};
  const LevelDraft large{std::vector<ChunkRef>(18, {sha256("b"), 5000})};
  const auto group = std::make_shared<const TieList>(TieList{"g", {"Data/a.png", "Data/é.png"}});
  const auto needs = std::make_shared<const TieList>(TieList{"n", {"big"}, {group}});
  std::vector<EntryDraft> entries = {{.path = "Data", .kind = os::FileKind::folder, .mode = 0755},
                                     {.path = "Data/a.png", .tags = {"hd"}, .levels = {small, small}, .group = group},
                                     {.path = "Data/é.png", .levels = {small, small}, .needs = needs, .group = group},
                                     {.path = "Data/up", .kind = os::FileKind::link, .link_target = "../big"},
                                     {.path = "big", .on_disk = true, .levels = {large}},
                                     {.path = "via", .kind = os::FileKind::link, .link_target = "Data/./../Data"}};
  std::ranges::sort(entries, {}, [&](const EntryDraft& entry) { return entry_key(entry.path, lookup); });
  return entries;
}

// Keys and values in turn. Those of the index have an 'i' before their keys.
template <Lookup lookup>
std::vector<Bytes> record_seeds() {
  const std::vector<EntryDraft> entries = sample_entries(lookup);
  const std::vector<StagedItem> staged = {{Stage::boot, Use::read, "big", 0, {{10, 20}, {9000, kWholeFile.end}}},
                                          {Stage::predicted, Use::list, "via"}};
  std::vector<Bytes> parts;
  const auto take = [&](const std::string& prefix, const std::vector<Bytes>& pages) {
    Tree(root_at(pages.size() - 1), loader_of(pages)).scan("", "", [&](const Tree::Record& record) {
      parts.insert(parts.end(), {prefix + Bytes(record.key), Bytes(record.value)});
      return true;
    });
  };
  take("", write_pages([&](TreeWriter& out) { write_manifest(out, entries, lookup); }));
  take("i", write_pages([&](TreeWriter& out) {
         uint32_t offset = 0;
         write_scenes(out, {{{{"big", {{10, 20}, {9000, kWholeFile.end}}}}}, {{"big", kWholeFile, {0, 0}}}});
         write_pack_index(out, staged, entries, lookup, [&](const Hash&) { return Location{{}, offset += 600, 600}; });
       }));
  return {joined(parts)};
}

std::vector<Bytes> pages_of_records(ByteView input, bool of_index) {
  const std::vector<ByteView> parts = parts_of(input);
  std::map<ByteView, ByteView> records;
  for (size_t i = 0; i + 1 < parts.size(); i += 2) {
    if (parts[i].starts_with('i') == of_index) records[parts[i].substr(of_index ? 1 : 0)] = parts[i + 1];
  }
  return write_pages([&](TreeWriter& out) {
    for (const auto& [key, value] : records) out.add(key, value);
  });
}

void read_entry(const Manifest& manifest, const PackIndex& index, const Entry& entry) {
  const std::string path = entry.path();
  const std::optional<Entry> found = manifest.find(path);
  expect(is_canonical(path) && found && found->key == entry.key, "an entry lies at its own path, inside the release");
  if (const std::optional<Entry> target = manifest.resolve(path)) {
    expect(is_canonical(target->path()), "a link ends inside the release");
    manifest.list(target->path(), [](const Entry& inner) { inner.tag_list(); });
  }
  if (const std::optional<ScenePlace> cue = find_cue(index.tree(), path, kWholeFile)) {
    for (const SceneStep& step : steps_from(index.tree(), *cue)) {
      expect(std::ranges::is_sorted(step.ranges, {}, &Range::begin), "a step's ranges ascend");
      manifest.find(step.path);
    }
  }
  TieWalk(manifest).from(entry, [](const Entry&) { return true; });
  all_in_group(manifest, entry, [](const Entry&) { return true; });
  for (size_t level = 0; level < entry.level_count; ++level) {
    expect(LevelDraft{manifest.chunks(entry, level)}.size() == entry.levels[level].size, "chunks add up to the file");
    std::vector<LocatedChunk> chunks;
    index.locate(manifest, entry, level, {entry.levels[level].size / 2}, chunks);
    for (const auto& [chunk, location] : chunks) {
      expect(location.wire_size > 0 && location.wire_size <= chunk.size, "a chunk is no longer on the wire");
    }
  }
}

template <Lookup lookup>
void read_records(ByteView input) {
  const std::vector<Bytes> manifest_pages = pages_of_records(input, false);
  const std::vector<Bytes> index_pages = pages_of_records(input, true);
  const Manifest manifest(root_at(manifest_pages.size() - 1), lookup, loader_of(manifest_pages));
  const PackIndex index(root_at(index_pages.size() - 1), loader_of(index_pages));
  for (const Stage stage : {Stage::boot, Stage::predicted}) {
    index.each_staged(stage, [&](const StagedItem& item) {
      expect(std::ranges::is_sorted(item.ranges, {}, &Range::begin), "staged ranges ascend");
      manifest.resolve(item.path);
    });
  }
  manifest.walk([&](const Entry& entry) {
    read_entry(manifest, index, entry);
    return true;
  });
  manifest.each_named_chunk([](const ChunkRef&) {});
}

// Each part is 'd' and a folder, 'f' and a file, or 'l', a link, '>' and its target.
std::vector<Bytes> path_seeds() {
  return {joined({"da", "da/b", "fa/b/c", "la/b/up>../..", "lvia>a/b/up/a", "dsprout", "ldead>a/.sprout"})};
}

// The system itself judges where the links of an accepted list lead.
void follow_for_real(const std::vector<PlacedEntry>& entries) {
  namespace fs = std::filesystem;
  const fs::path root = fs::path(fresh_folder()) / "game";
  fs::create_directories(root / kOwnFolder);
  std::error_code ignored;
  for (const PlacedEntry& entry : entries) {
    if (entry.kind == os::FileKind::folder) fs::create_directory(root / entry.path, ignored);
    if (entry.kind == os::FileKind::link) fs::create_symlink(entry.link_target, root / entry.path, ignored);
  }
  for (const PlacedEntry& entry : entries) {
    const std::string end = fs::canonical(root / entry.path, ignored);
    expect(end.empty() || (is_within(end, root.native()) && !is_within(end, (root / kOwnFolder).native())),
           "links stay among the game's files");
  }
}

void read_paths(ByteView input) {
  PlacedFilesWriter writer("");
  for (const ByteView part : parts_of(input)) {
    if (part.empty()) continue;
    const auto kind = part[0] == 'l' ? os::FileKind::link : part[0] == 'd' ? os::FileKind::folder : os::FileKind::file;
    const size_t arrow = kind == os::FileKind::link ? std::min(part.find('>'), part.size()) : part.size();
    writer.add({{part.substr(1, arrow - 1), kind, 0, part.substr(std::min(arrow + 1, part.size()))}});
  }
  const PlacedFiles list = writer.finish();
  std::vector<PlacedEntry> entries;
  for (size_t i = 0; i < list.size(); ++i) entries.push_back(list[i]);
  const auto site = downloader::Site::of(InstallPaths("/game"));
  downloader::check_list(list, site, "linux");
  for (const PlacedEntry& entry : entries) {
    const std::string normal = std::filesystem::path(site.at(entry.path)).lexically_normal();
    expect(normal == join("/game", entry.path) && !is_within(normal, site.own), "paths stay among the game's files");
  }
  if (std::ranges::count(entries, os::FileKind::link, &PlacedEntry::kind) > 0) follow_for_real(entries);
  downloader::check_list(list, site, "windows");
  const PlacedFiles copies = downloader::copy_links(list, fresh_folder(), [](const std::string&) {});
  for (size_t i = 0; i < copies.size(); ++i) {
    expect(is_placeable(copies.path(i)) && copies.path(i).find_first_of(":\\") == std::string::npos, "so do copies");
  }
}

}  // namespace

std::vector<Parser> parsers() {
  return {{"pages", page_seeds, read_pages},
          {"exact", record_seeds<Lookup::exact>, read_records<Lookup::exact>},
          {"windows", record_seeds<Lookup::windows>, read_records<Lookup::windows>},
          {"paths", path_seeds, read_paths}};
}

}  // namespace sprout::fuzz
