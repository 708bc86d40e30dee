#include "server_tools/publish/history.hpp"

#include <algorithm>

#include "core/path.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kRecentReleases = 10;

}  // namespace

History::History(const Repo& repo, const std::string& version, size_t others, Notices& notices)
    : repo_(repo), notices_(notices) {
  releases_ = recent_releases(repo, std::max(kRecentReleases, others + 1), version,
                              [&](const std::string& name, const Error& error) { note_damage(name, error); });
  for (const std::string& name : repo.list("packs")) packs_.insert(join("packs", name));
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
  const auto is_gone = [&](const LocatedChunk& each) { return !packs_.contains(pack_object(each.location.pack)); };
  if (std::ranges::any_of(chunks, is_gone)) return false;
  // Only a chunk's own bytes tell which dictionary it needs, so all of its layout's are kept.
  if (!std::exchange(dictionaries_listed_, true)) {
    for (const LocatedChunk& dictionary : searched_->dictionaries) table.add_dictionary(table.add_stored(dictionary));
  }
  for (const LocatedChunk& each : chunks) table.add_stored(each);
  return true;
}

void History::reuse_chunks(ChunkTable& table) {
  auto missing = std::ranges::count_if(table.all(), [](const auto& each) { return !each.second.location; });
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
