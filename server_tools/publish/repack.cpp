#include "server_tools/publish/repack.hpp"

#include <algorithm>

#include "downloader/schedule/holes.hpp"
#include "server_tools/repo/pack_writer.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kSpareRequests = 4;  // beside one for every two full packs
constexpr uint64_t kWorthFreeing = 8'000'000;

struct PackUse {
  PackId pack;
  uint64_t wanted = 0;
  uint64_t skipped = 0;  // between the first wanted byte and the last
  uint64_t holes = 0;

  uint64_t requests() const { return downloader::worth_reading_through(skipped, wanted) ? 1 : 1 + holes; }
};

std::vector<PackUse> uses_of(std::vector<Location> stored) {
  std::ranges::sort(stored);
  std::vector<PackUse> uses;
  uint64_t reached = 0;
  for (const Location& at : stored) {
    if (uses.empty() || uses.back().pack != at.pack) {
      uses.push_back({at.pack});
    } else if (at.offset > reached) {
      uses.back().skipped += at.offset - reached;
      ++uses.back().holes;
    }
    uses.back().wanted += at.wire_size;
    reached = at.end();
  }
  return uses;
}

uint64_t packs_for(uint64_t size) { return (size + kFullPackSize - 1) / kFullPackSize; }

}  // namespace

std::set<PackId> mostly_unused(std::span<const Location> used, const PackSizes& sizes) {
  std::set<PackId> packs;
  for (const PackUse& use : uses_of({used.begin(), used.end()})) {
    if (sizes.at(use.pack) > use.wanted + std::max(use.wanted, kWorthFreeing)) packs.insert(use.pack);
  }
  return packs;
}

std::set<PackId> too_scattered(std::vector<Location> stored, uint64_t new_size) {
  std::vector<PackUse> uses = uses_of(std::move(stored));
  uint64_t total = new_size;
  uint64_t old_requests = 0;
  for (const PackUse& use : uses) {
    total += use.wanted;
    old_requests += use.requests();
  }
  const uint64_t fewest = packs_for(total);
  const uint64_t spare = kSpareRequests + fewest / 2;
  const auto is_within = [&](uint64_t extra) { return old_requests + packs_for(new_size) <= fewest + extra; };
  if (is_within(spare)) return {};

  // Once it must, it makes room for a few more releases.
  std::ranges::stable_sort(uses, {}, [](const PackUse& use) { return use.wanted / use.requests(); });
  std::set<PackId> packs;
  for (const PackUse& use : uses) {
    if (is_within(spare - kSpareRequests / 2)) break;
    packs.insert(use.pack);
    old_requests -= use.requests();
    new_size += use.wanted;
  }
  return packs;
}

}  // namespace sprout::ops
