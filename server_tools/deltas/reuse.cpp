#include "server_tools/deltas/reuse.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace sprout::ops::deltas {
namespace {

// Deltas that are made at different times cannot build on what they have in common, so most patches are made afresh.
constexpr uint64_t kLeastSpared = 2'000'000;
constexpr uint64_t kSparedForEachMade = 4;
// Any publish may move a few small files over the boot set's edge. At worst a player then takes these bytes whole.
constexpr uint64_t kMostStrayed = 50'000;

// Its packs are checked against their names, so that damage does not spread.
class PackReader {
 public:
  explicit PackReader(const Repo& repo) : repo_(repo) {}

  std::optional<ByteView> read(const Location& at) {
    if (std::exchange(name_, at.pack) != at.pack) {
      const uint64_t size = repo_.size_of(pack_object(at.pack)).value_or(0);
      pack_ = size > 0 && size <= kMaxPackSize ? repo_.read_range(pack_object(at.pack), {0, size}) : Bytes();
      if (pack_id(pack_) != at.pack) pack_.clear();
    }
    if (at.end() > pack_.size()) return std::nullopt;
    return ByteView(pack_).substr(at.offset, at.wire_size);
  }

 private:
  const Repo& repo_;
  std::optional<PackId> name_;
  Bytes pack_;
};

std::vector<Delta> read_deltas(std::span<const LocatedChunk> tables, PackReader& packs) {
  std::vector<Delta> deltas;
  for (const LocatedChunk& table : tables) {
    const std::optional<ByteView> wire = packs.read(table.location);
    if (!wire) return {};
    std::ranges::move(decode_delta_table(decode_checked(table, *wire)), std::back_inserter(deltas));
  }
  return deltas;
}

using Targets = std::unordered_map<ShortHash, PieceNumber>;

// Those that the same players want in both new releases, and so may have the same bases and share the same deltas.
Targets common_targets(const Change& before, const Change& change) {
  std::unordered_map<Hash, PieceNumber> earlier;
  for (const PieceNumber target : before.targets()) earlier[before.fresh().pieces[target].hash()] = target;
  Targets common;
  Targets strayed;
  uint64_t strayed_size = 0;
  for (const PieceNumber target : change.targets()) {
    const Piece& piece = change.fresh().pieces[target];
    const auto found = earlier.find(piece.hash());
    if (found == earlier.end()) continue;
    const Audience& now = change.fresh().audience_of(target);
    Audience then = before.fresh().audience_of(found->second);
    const bool strays = std::exchange(then.after_boot, now.after_boot) != now.after_boot;
    if (then != now) continue;
    (strays ? strayed : common)[short_hash(piece.hash())] = target;
    if (strays) strayed_size += piece.located.location.wire_size;
  }
  if (strayed_size <= kMostStrayed) common.merge(strayed);
  return common;
}

// It lacks its payload. Empty if it no longer suits.
std::optional<MadeDelta> renumbered(const Delta& delta, const Change& change, const Targets& targets) {
  MadeDelta made{.cost = delta.cost};
  std::optional<PieceNumber> first;
  for (const ShortHash hash : delta.targets) {
    if (const auto target = targets.find(hash); target != targets.end()) {
      first = first.value_or(target->second);
      made.targets.push_back(target->second);
      continue;
    }
    // A rebuild makes whole parts, with their chunks that did not change.
    const std::optional<PieceNumber> kept = change.fresh().first_with(hash);
    if (!kept || !change.old().holds(hash)) return std::nullopt;
    made.targets.push_back(*kept);
  }
  if (!first) return std::nullopt;
  for (const ShortHash hash : delta.bases) {
    const std::optional<PieceNumber> base = change.old().first_with(hash);
    if (!base || !change.may_build_on(*first, *base)) return std::nullopt;
    made.bases.push_back(*base);
  }
  return made;
}

// A rebuild and the plain deltas of the same chunks are made together, so each that goes takes the others along.
void drop_overlapping(std::span<const Delta> deltas, std::vector<std::optional<MadeDelta>>& usable) {
  std::unordered_multimap<ShortHash, size_t> by_target;
  std::vector<size_t> dropped;
  for (size_t i = 0; i < deltas.size(); ++i) {
    for (const ShortHash target : deltas[i].targets) by_target.emplace(target, i);
    if (!usable[i]) dropped.push_back(i);
  }
  for (size_t next = 0; next < dropped.size(); ++next) {
    for (const ShortHash target : deltas[dropped[next]].targets) {
      for (auto [each, end] = by_target.equal_range(target); each != end; ++each) {
        if (std::exchange(usable[each->second], std::nullopt)) dropped.push_back(each->second);
      }
      by_target.erase(target);
    }
  }
}

bool spares_enough(std::span<const std::optional<MadeDelta>> usable, const Change& change) {
  std::unordered_set<PieceNumber> seen;
  uint64_t spared = 0;
  for (const std::optional<MadeDelta>& delta : usable) {
    if (!delta) continue;
    for (const PieceNumber piece : delta->targets)
      spared += change.is_target(piece) && seen.insert(piece).second ? change.fresh().pieces[piece].size() : 0;
  }
  return spared >= std::max(kLeastSpared, kSparedForEachMade * (change.target_size() - spared));
}

}  // namespace

void reuse_deltas(const EarlierPatch& earlier, Change& change, DeltaList& list) {
  PackReader packs(earlier.repo);
  const std::vector<Delta> deltas = read_deltas(earlier.chunk_tables, packs);
  const Targets targets = common_targets(Change(change.old(), earlier.files), change);
  std::vector<std::optional<MadeDelta>> usable;
  usable.reserve(deltas.size());
  for (const Delta& delta : deltas) usable.push_back(renumbered(delta, change, targets));
  if (!spares_enough(usable, change)) return;
  for (size_t i = 0; i < deltas.size(); ++i) {
    if (usable[i] && !packs.read(deltas[i].location)) usable[i].reset();
  }
  drop_overlapping(deltas, usable);

  std::vector<PieceNumber> settled;
  for (size_t i = 0; i < deltas.size(); ++i) {
    std::optional<MadeDelta> delta = std::exchange(usable[i], std::nullopt);
    const std::optional<ByteView> payload = delta ? packs.read(deltas[i].location) : std::nullopt;
    if (!payload) continue;
    delta->payload = *payload;
    list.add(*delta);
    settled.insert(settled.end(), delta->targets.begin(), delta->targets.end());
  }
  change.settle(settled);
}

}  // namespace sprout::ops::deltas
