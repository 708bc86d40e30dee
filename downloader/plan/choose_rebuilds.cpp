#include "downloader/plan/choose_rebuilds.hpp"

#include <algorithm>

namespace sprout::downloader {
namespace {

// Even with cores to spare, a second of the line is worth only so many of a player's processor.
constexpr double kMostCostPerSecondSaved = 4;

using Prices = std::unordered_map<ShortHash, double>;

// What each missing chunk costs the plain way, with a delta shared out as its targets would cost alone.
Prices plain_prices(std::span<const LocatedChunk> missing, const Sources& plain) {
  Prices prices;
  for (const LocatedChunk& each : missing) prices[short_hash(each.chunk.hash)] = each.location.wire_size;
  for (const Delta* delta : plain.deltas) {
    std::vector<double*> shares;
    double alone = 0;
    for (const ShortHash target : delta->targets) {
      if (const auto price = prices.find(target); price != prices.end()) alone += *shares.emplace_back(&price->second);
    }
    for (double* each : shares) *each *= delta->location.wire_size / std::max(alone, 1.0);
  }
  return prices;
}

double price_of(const Delta& delta, const Prices& prices) {
  double total = 0;
  for (const ShortHash target : std::set(delta.targets.begin(), delta.targets.end())) {
    if (const auto price = prices.find(target); price != prices.end()) total += price->second;
  }
  return total;
}

// When a download would end.
struct Forecast {
  double plain = 0;  // bytes
  double rebuilt = 0;
  double largest = 0;
  double cost = 0;  // seconds
  double longest = 0;

  Forecast with(const Delta& delta, double replaced) const {
    const double size = delta.location.wire_size;
    const double seconds = delta.cost / 1000.0;
    return {plain - replaced, rebuilt + size, std::max(largest, size), cost + seconds, std::max(longest, seconds)};
  }
  double end(const Pace& pace) const {
    const double last = longest * pace.threads / pace.cores;  // one rebuild has one thread
    return std::max({(plain + rebuilt) / pace.line, rebuilt / pace.line + last,
                     largest / pace.line + (pace.backlog + cost - longest) / pace.cores + last});
  }
};

}  // namespace

std::vector<const Delta*> rebuilds_of(ShortHash chunk, const DeltaCatalog& catalog) {
  std::vector<const Delta*> rebuilds;
  for (auto [offer, end] = catalog.rebuilding(chunk); offer != end; ++offer) {
    if (const Delta& delta = catalog.deltas()[offer->second]; delta.is_rebuild()) rebuilds.push_back(&delta);
  }
  return rebuilds;
}

Plan choose_with_rebuilds(std::span<const LocatedChunk> missing, const DeltaCatalog& catalog,
                          const std::function<bool(const Delta&)>& usable, const Pace& pace) {
  Plan plan{choose_sources(missing, catalog, usable)};
  std::set<const Delta*> offered;
  for (const LocatedChunk& each : missing) {
    for (const Delta* delta : rebuilds_of(short_hash(each.chunk.hash), catalog)) offered.insert(delta);
  }
  if (offered.empty()) return plan;

  Prices prices = plain_prices(missing, plan.sources);
  std::vector<std::pair<double, const Delta*>> ranked;  // by the bytes saved in a second of work
  std::set<ShortHash> contested;
  for (const Delta* delta : offered) {
    const double saved = price_of(*delta, prices) - delta->location.wire_size;
    if (saved <= 0 || !usable(*delta)) continue;
    ranked.emplace_back(saved * 1000 / delta->cost, delta);
    contested.insert(delta->targets.begin(), delta->targets.end());
  }
  std::ranges::sort(ranked, std::greater());

  const auto plain_size = static_cast<double>(plan.sources.wire_size());
  Forecast forecast{plain_size};
  for (const auto& [worth, delta] : ranked) {
    if (pace.line > kTooFastForRebuilds) break;
    const double replaced = price_of(*delta, prices);
    const Forecast next = forecast.with(*delta, replaced);
    if (replaced <= delta->location.wire_size || worth * kMostCostPerSecondSaved < pace.line) continue;
    // The last rebuild may end a little after the last byte, while the whole is still ahead.
    if (pace.line > 0 && next.end(pace) > std::min(1.02 * forecast.end(pace), plain_size / pace.line)) continue;
    forecast = next;
    plan.rebuilds[delta] = static_cast<uint64_t>(replaced);
    for (const ShortHash target : delta->targets) prices.erase(target);
  }

  if (!plan.rebuilds.empty()) {
    std::vector<LocatedChunk> rest;
    std::ranges::copy_if(missing, std::back_inserter(rest),
                         [&](const LocatedChunk& each) { return prices.contains(short_hash(each.chunk.hash)); });
    plan.sources = choose_sources(rest, catalog, usable);
    auto& deltas = plan.sources.deltas;
    for (const auto& [delta, replaced] : plan.rebuilds) deltas.push_back(delta);
    std::rotate(deltas.begin(), deltas.end() - static_cast<ptrdiff_t>(plan.rebuilds.size()), deltas.end());
  }
  for (const Delta* delta : plan.sources.deltas) {
    if (std::ranges::any_of(delta->targets, [&](ShortHash target) { return contested.contains(target); })) {
      plan.contested.insert(delta->location);
    }
  }
  for (const LocatedChunk& each : plan.sources.chunks) {
    if (contested.contains(short_hash(each.chunk.hash))) plan.contested.insert(each.location);
  }
  return plan;
}

}  // namespace sprout::downloader
