#include "downloader/plan/choose_sources.hpp"

#include <algorithm>
#include <unordered_set>

#include "downloader/plan/distinct_chunks.hpp"

namespace sprout::downloader {
namespace {

// A delta that saves nothing is still taken when it nearly breaks even and lies among others that are, as skipping it
// would split a range in two. This is about what a request costs in headers.
constexpr uint64_t kRequestCost = 500;
constexpr uint64_t kRangeCost = 100;  // even where a request takes many

using Offers = std::unordered_map<ShortHash, Location>;  // the chunks that a delta could replace

// Scattered chunks take a range each, where the delta takes one.
uint64_t cost_without(const Delta& delta, const Offers& on_offer) {
  uint64_t cost = 0;
  const Location* last = nullptr;
  for (const ShortHash target : delta.targets) {
    const auto found = on_offer.find(target);
    if (found == on_offer.end()) continue;
    cost += found->second.wire_size + (last == nullptr || found->second.follows(*last) ? 0 : kRangeCost);
    last = &found->second;
  }
  return cost;
}

}  // namespace

void DeltaCatalog::add(std::vector<Delta> deltas) {
  for (Delta& delta : deltas) {
    for (const ShortHash target : delta.targets) by_target_.emplace(target, deltas_.size());
    deltas_.push_back(std::move(delta));
  }
}

uint64_t Sources::wire_size() const {
  uint64_t total = 0;
  for (const LocatedChunk& chunk : chunks) total += chunk.location.wire_size;
  for (const Delta* delta : deltas) total += delta->location.wire_size;
  return total;
}

std::vector<Location> Sources::pieces() const {
  std::vector<Location> result;
  result.reserve(deltas.size() + chunks.size());
  for (const Delta* delta : deltas) result.push_back(delta->location);
  for (const LocatedChunk& chunk : chunks) result.push_back(chunk.location);
  std::unordered_map<PackId, size_t> turn;
  std::vector<std::vector<Location>> packs;
  for (const Location& piece : result) {
    const auto [found, is_new] = turn.try_emplace(piece.pack, turn.size());
    (is_new ? packs.emplace_back() : packs[found->second]).push_back(piece);
  }
  result.clear();
  for (std::vector<Location>& pieces : packs) {
    std::ranges::sort(pieces, {}, &Location::offset);
    result.insert(result.end(), pieces.begin(), pieces.end());
  }
  return result;
}

Sources choose_sources(std::span<const LocatedChunk> missing, const DeltaCatalog& catalog,
                       const std::function<bool(const Delta&)>& usable) {
  Offers on_offer;
  std::unordered_set<ShortHash> covered;
  std::vector<size_t> candidates;
  for (const LocatedChunk& wanted : missing) {
    const ShortHash hash = short_hash(wanted.chunk.hash);
    for (auto [offer, end] = catalog.rebuilding(hash); offer != end; ++offer) {
      on_offer.emplace(hash, wanted.location);
      candidates.push_back(offer->second);
    }
  }
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());

  Sources sources;
  uint64_t saved = 0;
  for (const size_t candidate : candidates) {
    const Delta& delta = catalog.deltas()[candidate];
    if (delta.is_rebuild()) continue;
    const uint64_t replaced = cost_without(delta, on_offer);
    const bool follows = !sources.deltas.empty() && sources.deltas.back() + 1 == &delta;
    const uint64_t allowance = follows ? std::min(saved, kRequestCost) : 0;
    if (replaced == 0 || delta.location.wire_size > replaced + allowance || !usable(delta)) continue;
    saved = saved + replaced - delta.location.wire_size;
    sources.deltas.push_back(&delta);
    for (const ShortHash target : delta.targets) {
      if (on_offer.erase(target) > 0) covered.insert(target);
    }
  }
  sources.chunks.reserve(sources.deltas.empty() ? missing.size() : 0);
  each_distinct(missing, [&](const LocatedChunk& wanted) {
    if (!covered.contains(short_hash(wanted.chunk.hash))) sources.chunks.push_back(wanted);
  });
  return sources;
}

Sources every_helpful_delta(const DeltaCatalog& catalog, const std::function<bool(ShortHash)>& is_here,
                            const std::function<bool(const Delta&)>& usable) {
  Sources sources;
  for (const Delta& delta : catalog.deltas()) {
    if (!delta.is_rebuild() && !std::ranges::all_of(delta.targets, is_here) && usable(delta))
      sources.deltas.push_back(&delta);
  }
  return sources;
}

}  // namespace sprout::downloader
