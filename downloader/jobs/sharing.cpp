#include "downloader/jobs/sharing.hpp"

#include "core/clock.hpp"
#include "core/format/peer_offer.hpp"
#include "core/log/log.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/peers/peers.hpp"
#include "downloader/plan/choose_rebuilds.hpp"

namespace sprout::downloader {
namespace {

constexpr uint64_t kCheaperThanAsking = 200'000;  // bytes of torrents, which then all come in one go
constexpr std::chrono::seconds kLookInterval{2};
constexpr std::chrono::seconds kUnofferedInterval{40};  // only a new release can change that

std::vector<Bytes> obtain(Job& job, const std::vector<LocatedChunk>& chunks, Rank rank) {
  Install& install = job.install();
  install.fetcher().fetch({.chunks = chunks, .rank = rank, .keep_decoded = true}, job.stop());
  std::vector<Bytes> bytes;
  bytes.reserve(chunks.size());
  for (const LocatedChunk& chunk : chunks) bytes.push_back(install.store().reader().page_loader()(chunk));
  return bytes;
}

TorrentList obtain_torrents(Job& job, const PeerOffer& offer, Rank rank) {
  TorrentList list;
  for (const Bytes& table : obtain(job, offer.tables, rank)) list.merge(decode_torrent_table(table));
  return list;
}

void join_packs(Job& job, const TorrentList& list, Rank rank,
                const std::function<bool(Exchange&, const PackId&)>& wanted) {
  std::shared_ptr<Exchange> exchange = job.install().peers().exchange();
  if (!exchange) return;
  std::vector<LocatedChunk> all;
  std::vector<LocatedChunk> needed;
  uint64_t size = 0;
  for (const auto& [pack, info] : list) {
    all.push_back(info);
    size += info.chunk.size;
    if (!exchange->find(pack) && wanted(*exchange, pack)) needed.push_back(info);
  }
  exchange.reset();
  if (needed.empty()) return;
  if (size <= kCheaperThanAsking) obtain(job, all, rank);
  for (const Bytes& info : obtain(job, needed, rank)) {
    if (const auto open = job.install().peers().exchange()) open->join(std::make_shared<Torrent>(decode_info(info)));
  }
}

// Which rebuilds get taken depends on the line, so all that are on offer count.
std::set<PackId> packs_for(const Order& order, const Sources& plain) {
  std::set<PackId> packs;
  for (const Location& piece : plain.pieces()) packs.insert(piece.pack);
  if (!order.deltas) return packs;
  const auto add_rebuilds_of = [&](ShortHash chunk) {
    for (const Delta* delta : rebuilds_of(chunk, *order.deltas)) packs.insert(delta->location.pack);
  };
  for (const LocatedChunk& each : plain.chunks) add_rebuilds_of(short_hash(each.chunk.hash));
  for (const Delta* delta : plain.deltas) {
    for (const ShortHash target : delta->targets) add_rebuilds_of(target);
  }
  return packs;
}

std::set<PackId> packs_named_by(const Order& order) {
  std::set<PackId> packs;
  for (const LocatedChunk& each : order.chunks) packs.insert(each.location.pack);
  return packs;
}

bool are_joined(const std::set<PackId>& packs, const Peers& peers) {
  const std::shared_ptr<Exchange> exchange = peers.exchange();
  return !exchange || std::ranges::all_of(packs, [&](const PackId& pack) { return exchange->find(pack) != nullptr; });
}

// By layout. A release's torrents never change, so they are read only once.
using KnownTorrents = std::map<Hash, TorrentList>;

// The current release comes first, as the others' tables may need an origin that is down.
void share_held_packs(Job& job, KnownTorrents& known) {
  Install& install = job.install();
  const InstallState state = install.state();
  std::vector<Hash> layouts;
  if (state.current) layouts.push_back(state.current->ref.layout);
  if (state.live) layouts.push_back(state.live->layout);
  if (state.upcoming) layouts.push_back(state.upcoming->layout);
  std::erase_if(known, [&](const auto& item) { return std::ranges::count(layouts, item.first) == 0; });
  for (const Hash& layout : layouts) {
    if (!known.contains(layout)) {
      if (!os::info(install.paths().document(layout))) continue;
      const std::optional<PeerOffer> offer = install.open(layout)->layout().peers;
      known.emplace(layout, offer ? obtain_torrents(job, *offer, kFillPagesRank) : TorrentList());
    }
    join_packs(job, known.at(layout), kFillPagesRank,
               [](Exchange& exchange, const PackId& pack) { return exchange.holdings().has_some(pack); });
  }
}

}  // namespace

void share_packs_of(Job& job, const OpenRelease& release, const Order& order) {
  const std::optional<PeerOffer>& offer = release.layout().peers;
  Peers& peers = job.install().peers();
  if (!offer || order.rank.urgency < Urgency::predicted || job.carried() != nullptr || !peers.open()) return;
  // Only deltas lead to other packs, so most orders need no plan here.
  const bool has_deltas = order.deltas && !order.deltas->deltas().empty();
  if (!has_deltas && are_joined(packs_named_by(order), peers)) return;
  const std::set<PackId> packs = packs_for(order, job.install().fetcher().sources(order));
  if (are_joined(packs, peers)) return;
  try {
    join_packs(job, obtain_torrents(job, *offer, order.rank), order.rank,
               [&](Exchange&, const PackId& pack) { return packs.contains(pack); });
  } catch (const Error& error) {
    if (error.fault() != Fault::corrupt && error.fault() != Fault::version && error.fault() != Fault::absent) throw;
    log_error("sharing: {}", error.what());
  }
}

void keep_sharing(Job& job) {
  KnownTorrents known;
  Clock::duration pause = kLookInterval;
  bool offered = false;
  do {
    try {
      const bool open = job.install().peers().open();
      if (open) share_held_packs(job, known);
      offered = offered || open || offers_sharing(job.install().paths());
      pause = offered ? kLookInterval : kUnofferedInterval;
    } catch (const std::exception& error) {
      if (!job.stop().stop_requested()) log_error("sharing: {}", error.what());
      pause = std::chrono::minutes(1);
    }
  } while (sleep_unless_stopped(pause, job.stop()));
}

Json share_job(Job& job) {
  keep_sharing(job);
  job.check_stop();
  return Json::object();
}

Json describe_peers(Install& install) {
  const Peers::Figures figures = install.peers().figures();
  if (figures.port == 0) return nullptr;
  const net::PeerFigures& traffic = figures.traffic;
  return {{"port", figures.port},
          {"connected", traffic.peers},
          {"dropped", traffic.liars},
          {"packs", figures.packs},
          {"kept", figures.kept},
          {"from_lan", traffic.from_lan},
          {"from_internet", traffic.from_internet},
          {"to_lan", traffic.to_lan},
          {"to_internet", traffic.to_internet}};
}

}  // namespace sprout::downloader
