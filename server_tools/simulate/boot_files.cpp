#include "server_tools/simulate/boot_files.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace sprout::ops::simulation {

std::vector<SizedFile> boot_files(const Manifest& manifest, const PackIndex& index,
                                  const std::function<uint64_t(const LocatedChunk&)>& cost) {
  std::map<std::string, uint64_t> sizes;
  std::unordered_set<Hash> counted;
  index.each_staged(Stage::boot, [&](const StagedItem& item) {
    const std::optional<Entry> entry = manifest.find(item.path);
    if (!entry || item.level >= entry->level_count) return;
    std::vector<LocatedChunk> chunks;
    for (const Range range : item.ranges) index.locate(manifest, *entry, item.level, range, chunks);
    for (const LocatedChunk& located : chunks) {
      if (counted.insert(located.chunk.hash).second) sizes[item.path] += cost(located);
    }
  });
  std::vector<SizedFile> files;
  for (const auto& [path, bytes] : sizes) {
    if (bytes > 0) files.push_back({path, bytes});
  }
  std::ranges::stable_sort(files, std::greater(), &SizedFile::bytes);
  return files;
}

}  // namespace sprout::ops::simulation
