#pragma once

#include "server_tools/publish/traced_use.hpp"

namespace sprout::ops {

// Why something is in the boot set, from the most pressing. The game cannot start without those up to `traced`.
enum class Reason : uint8_t {
  launch,
  on_disk,
  boot_priority,
  traced_stand_in,
  traced,
  stand_in,
  continuation,
  small_file,
  priority,
  finer_stand_in,
  full_detail,
};
inline bool is_needed(Reason reason) { return reason <= Reason::traced; }

// Part of one level of a file.
struct Piece {
  size_t entry = 0;
  size_t level = 0;
  Range range;
  Reason reason = Reason::priority;
};

// All that may go in the boot set: what is needed, in order of first use, and then what most cuts later waiting.
// Similar builds give a similar order. `traced` is empty without traces.
std::vector<Piece> boot_candidates(const Build& build, const Config& config, const std::optional<TracedUse>& traced);
// The real bytes that the traces read or were about to, in order of first use.
std::vector<Piece> traced_pieces(const TracedUse& traced);

}  // namespace sprout::ops
