#include "server_tools/deltas/content.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/format/patch.hpp"
#include "core/glob.hpp"
#include "server_tools/publish/chunk_table.hpp"

namespace sprout::ops::deltas {
namespace {

class ContentBuilder {
 public:
  void start_file(std::string path, size_t level) {
    const auto next = static_cast<PieceNumber>(content_.pieces.size());
    content_.files.push_back({std::move(path), level, next, next});
  }

  void add(const LocatedChunk& chunk, const Audience& audience) {
    const auto [found, added] = numbers_.try_emplace(audience, static_cast<uint32_t>(numbers_.size()));
    if (added) content_.audiences.push_back(audience);
    content_.add({chunk, static_cast<uint32_t>(content_.files.size() - 1), found->second});
    ++content_.files.back().end;
  }

  Content take() { return std::move(content_); }

 private:
  Content content_;
  std::map<Audience, uint32_t> numbers_;
};

std::unordered_set<Hash> boot_chunks(const Manifest& manifest, const PackIndex& index) {
  std::unordered_set<Hash> boot;
  index.each_staged(Stage::boot, [&](const StagedItem& item) {
    const std::optional<Entry> entry = manifest.find(item.path);
    if (!entry || item.level >= entry->level_count) return;
    for (const Range range : item.ranges) {
      manifest.each_chunk(*entry, item.level, range, [&](uint64_t, const ChunkRef& chunk) { boot.insert(chunk.hash); });
    }
  });
  return boot;
}

Audience audience_of(const Release& release, const Entry& entry) {
  Audience audience{.priority = entry.priority, .tags = std::string(entry.tags)};
  for (const std::string_view tag : entry.tag_list()) {
    const auto matches = [&](const std::string& pattern) { return glob_matches(pattern, tag); };
    if (std::ranges::any_of(release.optional_tags, matches)) audience.optional_tags.emplace_back(tag);
  }
  std::ranges::sort(audience.optional_tags);
  return audience;
}

void add_pages(const Tree& tree, const std::string& name, ContentBuilder& builder) {
  std::vector<std::vector<LocatedChunk>> heights;
  tree.each_level({}, [&](const std::vector<LocatedChunk>& pages) { heights.insert(heights.begin(), pages); });
  for (size_t height = 0; height < heights.size(); ++height) {
    builder.start_file(name, height);
    for (const LocatedChunk& page : heights[height]) builder.add(page, {});
  }
}

Content list_files(const Release& release, const ReleaseReader& reader) {
  const std::unordered_set<Hash> boot = boot_chunks(reader.manifest(), reader.index());
  ContentBuilder builder;
  reader.manifest().walk([&](const Entry& entry) {
    Audience audience = audience_of(release, entry);
    for (size_t level = 0; level < entry.level_count; ++level) {
      builder.start_file(entry.path(), level);
      audience.real = level == 0;
      for (const LocatedChunk& chunk : reader.locate(entry, level)) {
        audience.after_boot = !boot.contains(chunk.chunk.hash);
        builder.add(chunk, audience);
      }
    }
    return true;
  });
  return builder.take();
}

Content list_pages(const ReleaseReader& reader) {
  ContentBuilder builder;
  add_pages(reader.manifest().tree(), "manifest", builder);
  add_pages(reader.index().tree(), "index", builder);
  return builder.take();
}

// The build's copy takes no download, decoding or hashing.
Bytes read_beside_build(const ReleaseReader& reader, const ChunkTable& local, std::span<const LocatedChunk> chunks) {
  Bytes joined;
  const std::vector<char*> outputs = make_room(chunks, joined);
  BuildReader files(local.build());
  std::vector<LocatedChunk> lacking;
  std::vector<char*> lacking_outputs;
  for (size_t i = 0; i < chunks.size(); ++i) {
    const Chunk* chunk = local.find(chunks[i].chunk.hash);
    if (chunk != nullptr && chunk->place) {
      files.read(*chunk->place, {outputs[i], chunks[i].chunk.size});
    } else if (chunk != nullptr && chunk->spooled) {
      local.read(*chunk).copy(outputs[i], chunks[i].chunk.size);
    } else {
      lacking.push_back(chunks[i]);
      lacking_outputs.push_back(outputs[i]);
    }
  }
  reader.read_into(lacking, lacking_outputs);
  return joined;
}

}  // namespace

PatchSide open_side(const Repo& repo, const Release& release, const Layout& layout, const ChunkTable* local) {
  const ReleaseReader trees(repo, release, layout);
  PatchSide side{list_pages(trees), list_files(release, trees), layout.dictionaries};
  const auto reader = std::make_shared<const ReleaseReader>(repo, release, layout);  // with no pages to keep
  side.pages.read_chunks = [reader](std::span<const LocatedChunk> chunks) { return reader->read_joined(chunks); };
  side.files.read_chunks = [reader, local](std::span<const LocatedChunk> chunks) {
    return local != nullptr ? read_beside_build(*reader, *local, chunks) : reader->read_joined(chunks);
  };
  return side;
}

void Content::add(const Piece& piece) {
  const auto is_it = [&](PieceNumber other) { return pieces[other].hash() == piece.hash(); };
  firsts.add(piece.hash().head(), static_cast<PieceNumber>(pieces.size()), is_it);
  pieces.push_back(piece);
}

std::optional<PieceNumber> Content::first_with(const Hash& hash) const {
  return firsts.find(hash.head(), [&](PieceNumber piece) { return pieces[piece].hash() == hash; });
}

std::optional<PieceNumber> Content::first_with(ShortHash hash) const {
  const auto is_it = [&](PieceNumber piece) { return short_hash(pieces[piece].hash()) == hash; };
  return firsts.find(static_cast<uint64_t>(hash), is_it);
}

Bytes Content::read(std::span<const PieceNumber> numbers) const {
  std::vector<LocatedChunk> chunks;
  chunks.reserve(numbers.size());
  for (const PieceNumber number : numbers) chunks.push_back(pieces[number].located);
  return read_chunks(chunks);
}

std::vector<std::span<const PieceNumber>> cut_into_batches(const Content& content, std::span<const PieceNumber> pieces,
                                                           size_t max_size) {
  std::vector<std::span<const PieceNumber>> batches;
  while (!pieces.empty()) {
    const Piece& first = content.pieces[pieces.front()];
    size_t count = 1;
    for (size_t size = first.size(); count < std::min(pieces.size(), kMaxDeltaChunks); ++count) {
      const Piece& next = content.pieces[pieces[count]];
      size += next.size();
      if (size > max_size || next.audience != first.audience) break;
    }
    batches.push_back(pieces.first(count));
    pieces = pieces.subspan(count);
  }
  return batches;
}

}  // namespace sprout::ops::deltas
