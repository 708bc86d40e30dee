#include "server_tools/publish/history.hpp"

#include <algorithm>

namespace sprout::ops {
namespace {

constexpr size_t kRecentReleases = 10;

}  // namespace

History::History(Repo& repo, const std::string& version, size_t others, Notices& notices)
    : repo_(repo), notices_(notices) {
  releases_ = recent_releases(repo, std::max(kRecentReleases, others + 1), version,
                              [&](const std::string& name, const Error& error) { note_damage(name, error); });
  std::erase_if(releases_, [](const StoredRelease& each) { return each.release.seal.has_value(); });
  ObjectNames layouts;
  for (const StoredRelease& each : releases_) layouts.insert(layout_object(each.ref));
  repo.claim(layouts);
  // gc may have come first.
  std::erase_if(releases_, [&](const StoredRelease& each) { return !repo.size_of(layout_object(each.ref)); });
  for (const auto& [name, size] : repo.inventory("packs")) packs_[name] = size;
}

PackSizes History::sizes_of(std::span<const Location> locations) const {
  PackSizes sizes;
  for (const Location& at : locations) {
    if (sizes.contains(at.pack)) continue;
    const auto found = packs_.find(pack_object(at.pack));
    sizes[at.pack] = found != packs_.end() ? found->second : 0;
  }
  return sizes;
}

void History::note_damage(const std::string& version, const Error& error) {
  notices_.note(fmt::format("version {} is not built upon: {}", version, error.what()));
}

void History::search(const std::function<bool(const ReleaseReader&)>& visit) {
  for (auto each = releases_.begin(); each != releases_.end();) {
    searched_ = &each->layout;
    dictionaries_listed_ = false;
    try {
      if (!visit(ReleaseReader(repo_, each->release, each->layout))) return;
      ++each;
    } catch (const Error& error) {
      if (error.fault() != Fault::corrupt && error.fault() != Fault::not_found) throw;
      note_damage(each->ref.version, error);
      each = releases_.erase(each);
    }
  }
}

bool History::adopt(ChunkTable& table, std::span<const LocatedChunk> chunks) {
  const auto is_gone = [&](const LocatedChunk& each) {
    const auto pack = packs_.find(pack_object(each.location.pack));
    return pack == packs_.end() || pack->second < each.location.end();
  };
  if (std::ranges::any_of(chunks, is_gone)) return false;
  // Only a chunk's own bytes tell which dictionary it needs, so all of its layout's are kept.
  if (!std::exchange(dictionaries_listed_, true)) {
    for (const LocatedChunk& dictionary : searched_->dictionaries) table.add_dictionary(table.add_stored(dictionary));
  }
  for (const LocatedChunk& each : chunks) table.add_stored(each);
  return true;
}

void History::reuse_chunks(ChunkTable& table) {
  auto missing = std::ranges::count_if(table.all(), [](const Chunk& chunk) { return !chunk.location; });
  Progress progress("Comparing with earlier releases", releases_.size(), Progress::Unit::items);
  search([&](const ReleaseReader& reader) {
    reader.each_chunk([&](const LocatedChunk& located) {
      const Chunk* chunk = table.find(located.chunk.hash);
      if (chunk != nullptr && !chunk->location && adopt(table, {&located, 1})) --missing;
    });
    progress.advance(1);
    return missing > 0;
  });
}

}  // namespace sprout::ops
