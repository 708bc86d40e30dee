#pragma once

#include <functional>
#include <unordered_map>

#include "core/format/patch.hpp"

namespace sprout::downloader {

// The deltas that are on offer, by the chunks that they rebuild.
class DeltaCatalog {
 public:
  void add(std::vector<Delta> deltas);
  const std::vector<Delta>& deltas() const { return deltas_; }
  // Positions in deltas().
  auto rebuilding(ShortHash chunk) const { return by_target_.equal_range(chunk); }

 private:
  std::vector<Delta> deltas_;
  std::unordered_multimap<ShortHash, size_t> by_target_;
};

struct Sources {
  std::vector<LocatedChunk> chunks;
  std::vector<const Delta*> deltas;  // in the catalog

  uint64_t wire_size() const;
  // In the order to fetch them: packs as first needed, and each pack front to back.
  std::vector<Location> pieces() const;
};

// The cheapest way to get each of the missing chunks, which may repeat: a delta if it is `usable` (its bases are here)
// and smaller than the missing chunks that it rebuilds, and otherwise the chunk. So it never costs more than the
// chunks.
Sources choose_sources(std::span<const LocatedChunk> missing, const DeltaCatalog& catalog,
                       const std::function<bool(const Delta&)>& usable);
// Each usable delta that rebuilds a chunk that is not here, whatever it costs.
Sources every_helpful_delta(const DeltaCatalog& catalog, const std::function<bool(ShortHash)>& is_here,
                            const std::function<bool(const Delta&)>& usable);

}  // namespace sprout::downloader
