#include "vfs/api/group_rounds.hpp"

namespace sprout::vfs {

size_t GroupRounds::settle(const File& file, size_t best) {
  const Stat& stat = file.stat();
  if (stat.group.empty()) return best;
  const std::string path = file.path();
  const std::scoped_lock lock(mutex_);
  Round& round = rounds_[stat.group];
  const bool goes_on = !round.opened.empty() && !round.opened.contains(path) && round.level < stat.level_count &&
                       file.resident(round.level) == stat.sizes[round.level];
  if (!goes_on) round = {.level = best};
  round.opened.insert(path);
  return round.level;
}

}  // namespace sprout::vfs
