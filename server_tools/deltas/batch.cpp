#include "server_tools/deltas/batch.hpp"

#include <algorithm>
#include <map>

#include "core/format/patch.hpp"

namespace sprout::ops::deltas {
namespace {

// Each shared sample is one vote for an old piece.
constexpr size_t kPredecessorVotes = 4;
constexpr size_t kWorthTheRisk = 256;

std::vector<PieceNumber> choose_candidates(const Change& change, const Joined& targets, const SampleIndex& index) {
  std::map<PieceNumber, size_t> votes;
  for (const PieceNumber piece : index.find(targets.bytes)) ++votes[piece];
  for (const PieceNumber target : targets.pieces) {
    for (const PieceNumber piece : change.predecessors(target)) votes[piece] += kPredecessorVotes;
  }
  std::vector<std::pair<PieceNumber, size_t>> ranked(votes.begin(), votes.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<PieceNumber, size_t>::second);

  std::vector<PieceNumber> chosen;
  size_t size = 0;
  for (const auto& [piece, count] : ranked) {
    if (!change.may_build_on(targets.pieces.front(), piece)) continue;
    size += change.old().pieces[piece].size();
    if (size > kMaxDeltaBytes || chosen.size() == kMaxDeltaChunks) break;
    chosen.push_back(piece);
  }
  std::ranges::sort(chosen);
  return chosen;
}

// Returns whether any are left. A few bytes are not worth the whole chunk that such a player would then need.
bool drop_minor_copies_beyond_boot(const Change& change, Batch& batch, size_t target) {
  const auto is_beyond = [&](const Copy& copy) {
    return change.is_beyond_boot(batch.targets.pieces[target],
                                 batch.candidates.pieces[batch.candidates.index_at(copy.base)]);
  };
  size_t size = 0;
  for (const Copy& copy : batch.copies[target]) size += is_beyond(copy) ? copy.size : 0;
  if (size >= kWorthTheRisk) return true;
  if (size > 0) std::erase_if(batch.copies[target], is_beyond);
  return false;
}

}  // namespace

Joined join_pieces(const Content& content, std::vector<PieceNumber> pieces) {
  Joined joined{.starts = {0}, .bytes = content.read(pieces)};
  for (const PieceNumber piece : pieces) joined.starts.push_back(joined.starts.back() + content.pieces[piece].size());
  joined.pieces = std::move(pieces);
  return joined;
}

std::vector<uint32_t> Joined::sizes() const {
  std::vector<uint32_t> all;
  for (size_t i = 0; i < pieces.size(); ++i) all.push_back(static_cast<uint32_t>(span(i, i + 1).size()));
  return all;
}

Joined Joined::select(std::span<const size_t> indexes) const {
  Joined some{.starts = {0}};
  for (const size_t i : indexes) {
    some.pieces.push_back(pieces[i]);
    some.bytes += span(i, i + 1);
    some.starts.push_back(some.bytes.size());
  }
  return some;
}

size_t Joined::index_at(size_t offset) const {
  return static_cast<size_t>(std::ranges::upper_bound(starts, offset) - starts.begin()) - 1;
}

Batch match_batch(const Change& change, std::span<const PieceNumber> targets, const SampleIndex& index,
                  const CopySearch& search) {
  Batch batch;
  batch.targets = join_pieces(change.fresh(), {targets.begin(), targets.end()});
  batch.candidates = join_pieces(change.old(), choose_candidates(change, batch.targets, index));
  batch.copies.resize(targets.size());
  for (Copy rest : find_copies(batch.targets.bytes, batch.candidates.bytes, search)) {
    while (rest.size > 0) {
      const size_t target = batch.targets.index_at(rest.target);
      const size_t base = batch.candidates.index_at(rest.base);
      const size_t size = std::min(
          {rest.size, batch.targets.starts[target + 1] - rest.target, batch.candidates.starts[base + 1] - rest.base});
      batch.copies[target].push_back({rest.target, rest.base, size});
      rest = {rest.target + size, rest.base + size, rest.size - size};
    }
  }
  for (size_t i = 0; i < targets.size(); ++i)
    batch.beyond_boot.push_back(drop_minor_copies_beyond_boot(change, batch, i));
  return batch;
}

}  // namespace sprout::ops::deltas
