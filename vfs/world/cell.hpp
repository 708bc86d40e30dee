#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "vfs/world/course.hpp"

namespace sprout::world {

struct CellId {
  int32_t x = 0;
  int32_t y = 0;

  auto operator<=>(const CellId&) const = default;
};

using LevelSizes = std::vector<uint64_t>;  // finest first; empty until they are known

// A layer's options, with the defaults filled in.
struct LayerRules : sprout_layer {
  std::string pattern;
  sprout_loader* loader = nullptr;
  double cell_size = 0;
  bool base = false;    // one file, always loaded
  bool square = false;  // the radii measure along each axis

  std::string path_of(CellId cell) const;
};

// What one round of planning goes by.
struct Round {
  Course course;
  double now = 0;
  uint32_t frame_level = 0;
  uint32_t download_level = 0;
};

// One step up a whole file's ladder, which the budget may grant.
struct Upgrade {
  double worth = 0;
  uint64_t bytes = 0;
  uint32_t level = 0;
  int16_t precedence = 0;
  class Cell* cell = nullptr;
};

// One cell of one layer, from its first request until it is dropped.
class Cell {
 public:
  virtual ~Cell() = default;

  // Asks for the coarsest level, and for the detail that is worth it: at once, or through `upgrades`.
  virtual void plan(const Round& round, int16_t coarsest_precedence, std::vector<Upgrade>& upgrades) = 0;
  // Upgrades come coarsest first. False if a coarser one was refused.
  virtual bool grant(const Upgrade&) { return false; }
  // Acts on what was granted.
  virtual void settle(const Round&) {}
  // The player has left: it holds what it has, and asks for no more.
  virtual void rest() {}

  virtual sprout_cell describe() const = 0;
  virtual const LevelSizes& sizes() const = 0;
  // What counts against the budget: now, and with no upgrade.
  virtual uint64_t held_bytes() const { return 0; }
  virtual uint64_t least_bytes() const { return 0; }
};

// `rules` outlive the cell.
std::unique_ptr<Cell> make_file_cell(const LayerRules& rules, CellId id, const Box& box);
std::unique_ptr<Cell> make_paged_cell(const LayerRules& rules, CellId id, const Box& box, int16_t precedence);

}  // namespace sprout::world
