#include "server_tools/publish/candidates.hpp"

#include <algorithm>
#include <bit>

#include "core/format/needed_stages.hpp"
#include "core/format/ties.hpp"
#include "core/sort_by.hpp"
#include "server_tools/publish/later_order.hpp"
#include "server_tools/publish/ties.hpp"

namespace sprout::ops {
namespace {

// Below this, a file's round trip costs about as much as its bytes.
constexpr uint64_t kSmallFile = 16'384;
// A client lists all the chunks of a stage at once. What is left over comes with the rest of the game.
constexpr uint64_t kLargestStage = 2'000'000'000;

size_t coarsest(const Build& build, size_t entry) { return build.entries[entry].levels.size() - 1; }

void add_traced(const Build& build, std::span<const TracedRead> reads, Reason reason, std::vector<Piece>& pieces) {
  for (const TracedRead& read : reads) {
    Piece piece = piece_to_load(build, read, reason);
    if (piece.level > 0 && reason == Reason::traced) piece.reason = Reason::traced_stand_in;
    if (piece.level == 0 || reason != Reason::continuation) pieces.push_back(piece);
    if (piece.level > 0) pieces.push_back({read.entry, 0, read.range, Reason::full_detail});
  }
}

uint64_t size_of(const Build& build, const Piece& piece) {
  const uint64_t size =
      piece.level > 0 ? build.entries[piece.entry].levels[piece.level].size() : build.sources[piece.entry].info.size;
  return std::min(piece.range.end, size) - std::min(piece.range.begin, size);
}

std::vector<std::vector<Piece>> in_rounds(const Build& build, const std::vector<Piece>& pieces) {
  std::vector<std::vector<Piece>> rounds(1);
  uint64_t limit = kMaxPackSize / 2;
  uint64_t size = 0;
  for (const Piece& piece : pieces) {
    if (size >= limit) {
      if (rounds.size() == kMaxNeededStages) break;
      limit = std::min(2 * limit, kLargestStage);
      size = 0;
      rounds.emplace_back();
    }
    rounds.back().push_back(piece);
    size += size_of(build, piece);
  }
  return rounds;
}

void add_ladder(const Build& build, size_t entry, std::vector<Piece>& pieces) {
  // Low-rate music alone could fill the budget, ahead of all that a game reads first.
  Reason reason = build.entries[entry].priority == Priority::low ? Reason::priority : Reason::stand_in;
  for (size_t level = coarsest(build, entry); level > 0; --level) {
    pieces.push_back({entry, level, kWholeFile, std::exchange(reason, Reason::finer_stand_in)});
  }
}

// Why a whole real file would be taken, if it may be.
std::optional<Reason> reason_for(const Build& build, size_t index, const Config& config, bool traced) {
  const EntryDraft& entry = build.entries[index];
  if (build.sources[index].launched && !traced) return Reason::launch;
  if (entry.on_disk) return Reason::on_disk;
  if (!is_filled(entry, config)) return std::nullopt;
  if (entry.priority == Priority::boot) return Reason::boot_priority;
  if (entry.levels.size() > 1) return Reason::full_detail;
  // Without traces, the priorities are all that is known of what comes first.
  const bool ranked = !traced && entry.priority != Priority::normal;
  return build.sources[index].info.size <= kSmallFile && !ranked ? Reason::small_file : Reason::priority;
}

// What a piece's ties come at. A file that is only likely to be read makes do with their stand-ins.
Detail detail_for(const Build& build, const Piece& piece) {
  const bool wants_real = piece.reason <= Reason::boot_priority || piece.reason == Reason::full_detail;
  if (piece.level == 0 && !wants_real) return Detail::coarsest;
  return detail_of(piece.level, build.entries[piece.entry].levels.size());
}

// Ties go just ahead of the first piece that has them, so that the budget does not run out between the two.
std::vector<Piece> with_ties(const Build& build, std::vector<Piece> pieces) {
  if (std::ranges::none_of(build.entries, [](const EntryDraft& entry) { return entry.needs || entry.group; }))
    return pieces;
  std::map<Detail, TiedEntries> walks;
  std::vector<Piece> all;
  for (const Piece& piece : pieces) {
    const Detail detail = detail_for(build, piece);
    for (const size_t tied : walks.try_emplace(detail, build).first->second.more_for(piece.entry)) {
      all.push_back({tied, level_at(detail, build.entries[tied].levels.size()), kWholeFile, piece.reason});
    }
    all.push_back(piece);
  }
  return all;
}

}  // namespace

Piece piece_to_load(const Build& build, const TracedRead& read, Reason reason) {
  const size_t level = coarsest(build, read.entry);
  return {read.entry, level, level > 0 ? kWholeFile : read.range, reason};
}

TracedPieces traced_pieces(const Build& build, const TracedUse& traced) {
  TracedPieces sorted;
  std::vector<Piece> pieces;
  add_traced(build, traced.reads, Reason::traced, pieces);
  const auto is_detail = [](const Piece& piece) { return piece.reason == Reason::full_detail; };
  std::ranges::copy_if(pieces, std::back_inserter(sorted.first_detail), is_detail);

  pieces.clear();
  add_traced(build, traced.later_in_order, Reason::later_trace, pieces);
  add_traced(build, traced.continuations, Reason::continuation, pieces);
  uint64_t size = 0;
  for (const Piece& piece : pieces) {
    if (is_detail(piece) && (size += size_of(build, piece)) <= kLargestStage) sorted.later_detail.push_back(piece);
  }
  std::erase_if(pieces, is_detail);
  sorted.needed = in_rounds(build, with_ties(build, std::move(pieces)));
  return sorted;
}

std::vector<Piece> boot_candidates(const Build& build, const Config& config, const std::optional<TracedUse>& traced) {
  std::vector<Piece> pieces;
  if (traced) {
    add_traced(build, traced->reads, Reason::traced, pieces);
    add_traced(build, traced->later_in_order, Reason::later_trace, pieces);
    add_traced(build, traced->continuations, Reason::continuation, pieces);
  }
  const size_t traced_count = pieces.size();
  for (size_t i = 0; i < build.entries.size(); ++i) {
    if (build.entries[i].kind != os::FileKind::file) continue;
    const std::optional<Reason> reason = reason_for(build, i, config, traced.has_value());
    if (reason) pieces.push_back({i, 0, kWholeFile, *reason});
    if (reason == Reason::full_detail) add_ladder(build, i, pieces);
  }

  // Sizes count by their power of two, so that a small edit seldom moves a file.
  const auto rank = [&](const Piece& piece) {
    const Priority priority = build.entries[piece.entry].priority;
    const bool leads = !traced && piece.reason == Reason::priority && priority == Priority::high;
    const auto size = static_cast<int>(std::bit_width(build.sources[piece.entry].info.size));
    const size_t rungs_up = piece.level > 0 ? coarsest(build, piece.entry) - piece.level : 0;
    return std::tuple(leads ? Reason::continuation : piece.reason, rungs_up, priority, piece.level > 0 ? 0 : size);
  };
  sort_by(std::span(pieces).subspan(traced_count), rank);
  sort_by(pieces,
          [&](const Piece& piece) { return is_needed(piece.reason) ? Reason::traced : std::get<Reason>(rank(piece)); });
  return with_ties(build, std::move(pieces));
}

}  // namespace sprout::ops
