#pragma once

#include "server_tools/deltas/content.hpp"

namespace sprout::ops::deltas {

// What differs between two releases, as far as their lists of chunks tell, with no chunk read.
class Change {
 public:
  Change(const Content& old, const Content& fresh);

  const Content& old() const { return old_; }
  const Content& fresh() const { return fresh_; }

  // One new piece for each chunk that the old release lacks: most urgent first, then as they lie in packs.
  const std::vector<PieceNumber>& targets() const { return targets_; }
  bool is_target(PieceNumber piece) const { return is_target_[piece]; }
  // These are targets no more, as they have their deltas.
  void settle(std::span<const PieceNumber> pieces);
  // Of all of them, settled or not.
  uint64_t target_size() const { return target_size_; }
  // Whether the new release lacks this old piece, so that it probably became a target.
  bool is_dropped(PieceNumber base) const { return dropped_[base]; }
  // The old pieces round the place that a target took: in the same path, or beside a chunk that both releases have.
  std::vector<PieceNumber> predecessors(PieceNumber target) const;
  // Whether a player who wants the target probably has the base.
  bool may_build_on(PieceNumber target, PieceNumber base) const;
  // Whether a player who has only the boot set wants the target, and lacks the base.
  bool is_beyond_boot(PieceNumber target, PieceNumber base) const;

 private:
  static constexpr PieceNumber kNowhere = UINT32_MAX;

  void choose_targets();
  void follow(const ContentFile& file, PieceNumber place);

  const Content& old_;
  const Content& fresh_;
  std::vector<PieceNumber> targets_;
  uint64_t target_size_ = 0;
  std::vector<bool> is_target_;
  std::vector<bool> dropped_;
  std::vector<PieceNumber> old_place_;  // of each new piece
};

}  // namespace sprout::ops::deltas
