#pragma once

#include <list>
#include <map>
#include <span>

#include "vfs/world/cell.hpp"

namespace sprout::world {

// Bytes a second that keeping up with the player takes.
struct Demand {
  double coarsest = 0;
  std::array<double, SPROUT_MAX_LEVELS> detail{};
  uint32_t coarsest_level = 0;
};

// Decides which of one layer's cells are wanted, kept and dropped.
class Layer {
 public:
  Layer(const sprout_layer& options, sprout_loader* loader, double cell_size);
  Layer(const Layer&) = delete;

  void plan(const Round& round, std::span<const Point> hints, std::vector<Upgrade>& upgrades);
  void settle(const Round& round);
  // Returns the bytes freed; none if no cell is kept.
  std::optional<uint64_t> drop_oldest_kept();

  const LayerRules& rules() const { return rules_; }
  std::vector<CellId> cells_around(Point place) const;
  sprout_cell describe(CellId id) const;
  uint64_t least_bytes() const;
  uint64_t kept_bytes() const;
  void count(sprout_world_status& status) const;
  void add_demand(double speed, Demand& demand) const;

 private:
  struct Held {
    std::unique_ptr<Cell> cell;
    std::optional<std::list<CellId>::iterator> kept;
  };

  Box box_of(CellId id) const;
  double distance(CellId id, Point point) const;
  std::vector<CellId> cells_in(const Box& box) const;
  std::map<CellId, int16_t> wanted(const Course& course, std::span<const Point> hints) const;
  void leave(CellId id);

  LayerRules rules_;
  std::map<CellId, Held> cells_;
  std::list<CellId> kept_;  // first left, first
};

}  // namespace sprout::world
