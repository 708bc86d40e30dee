#include "server_tools/deltas/reuse.hpp"

#include <algorithm>
#include <unordered_map>

namespace sprout::ops::deltas {
namespace {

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

// It lacks its payload. Empty unless it keeps the rules that a new one would.
std::optional<MadeDelta> renumbered(const Delta& delta, const Change& change, const Targets& targets) {
  MadeDelta made{.cost = delta.cost};
  std::optional<PieceNumber> first;
  for (const ShortHash hash : delta.targets) {
    const auto target = targets.find(hash);
    // A rebuild makes whole parts, whichever of their chunks are new and whoever wants them.
    const auto piece = target != targets.end() ? target->second : change.fresh().first_with(hash);
    if (!piece) return std::nullopt;
    if (!first && change.is_target(*piece)) first = piece;
    const bool is_alike =
        change.is_target(*piece) && change.fresh().pieces[*piece].audience == change.fresh().pieces[*first].audience;
    if (!is_alike && !delta.is_rebuild()) return std::nullopt;
    made.targets.push_back(*piece);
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

}  // namespace

void reuse_deltas(const EarlierPatch& earlier, Change& change, DeltaList& list) {
  PackReader packs(earlier.repo);
  const std::vector<Delta> deltas = read_deltas(earlier.chunk_tables, packs);
  if (deltas.empty()) return;
  Targets targets;
  for (const PieceNumber target : change.targets()) targets[short_hash(change.fresh().pieces[target].hash())] = target;
  std::vector<std::optional<MadeDelta>> usable;
  usable.reserve(deltas.size());
  for (const Delta& delta : deltas) usable.push_back(renumbered(delta, change, targets));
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
