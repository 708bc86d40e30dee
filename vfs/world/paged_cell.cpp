#include <algorithm>

#include "vfs/world/atlas.hpp"
#include "vfs/world/cell.hpp"

namespace sprout::world {
namespace {

class PagedCell final : public Cell {
 public:
  PagedCell(const LayerRules& rules, CellId id, const Box& box, int16_t precedence)
      : rules_(rules), box_(box), texture_(rules.atlas->open(rules.path_of(id).c_str(), precedence)) {}
  ~PagedCell() override { sprout_texture_close(&texture_); }

  void plan(const Round& round, int16_t coarsest_precedence, std::vector<Upgrade>& /*upgrades*/) override {
    texture_.precedence = coarsest_precedence;
    if (!texture_.table) return;
    const PageTable& table = *texture_.table;
    while (sizes_.size() < table.levels()) sizes_.push_back(table.level_size(static_cast<uint32_t>(sizes_.size())));
    for (uint32_t level = round.frame_level; level < table.root().level; ++level) want_pages(round, table, level);
  }

  void rest() override { texture_.precedence = precedence(Band::later, 1); }

  sprout_cell describe() const override {
    if (texture_.broken) return {texture_.error.status == SPROUT_NOT_FOUND ? SPROUT_CELL_EMPTY : SPROUT_CELL_BROKEN};
    const bool loaded = texture_.table && texture_.lookup(texture_.table->root()).slot != SPROUT_NO_SLOT;
    return {loaded ? SPROUT_CELL_LOADED : SPROUT_CELL_LOADING, 0, &texture_};
  }
  const LevelSizes& sizes() const override { return sizes_; }

 private:
  void want_pages(const Round& round, const PageTable& table, uint32_t level) {
    const double radius = level < SPROUT_MAX_LEVELS ? rules_.detail_radius[level] : rules_.radius;
    const Point side{rules_.cell_size / table.columns(0) * (1 << level),
                     rules_.cell_size / table.rows(0) * (1 << level)};
    const Box bounds = rules_.base ? box_ : round.course.bounds(radius);
    const auto page_at = [](double offset, double page_side, uint32_t count) {
      return static_cast<uint32_t>(std::clamp<double>(offset / page_side, 0, count - 1));
    };
    const uint32_t last_x = page_at(bounds.high.x - box_.low.x, side.x, table.columns(level));
    const uint32_t last_y = page_at(bounds.high.y - box_.low.y, side.y, table.rows(level));
    for (uint32_t y = page_at(bounds.low.y - box_.low.y, side.y, table.rows(level)); y <= last_y; ++y) {
      for (uint32_t x = page_at(bounds.low.x - box_.low.x, side.x, table.columns(level)); x <= last_x; ++x) {
        const Point low{box_.low.x + x * side.x, box_.low.y + y * side.y};
        const Box page{low, {std::min(box_.high.x, low.x + side.x), std::min(box_.high.y, low.y + side.y)}};
        const std::optional<Band> band = rules_.base ? Band::soon : round.course.band(page, radius);
        if (!band) continue;
        const auto bytes = static_cast<double>(table.range({level, x, y}).size() + 1);
        const double worth = rules_.importance * round.course.coverage(page, radius) * page.area() / bytes;
        texture_.want({level, x, y}, precedence(*band, worth), level >= round.download_level);
      }
    }
  }

  const LayerRules& rules_;
  Box box_;
  sprout_texture& texture_;
  LevelSizes sizes_;
};

}  // namespace

std::unique_ptr<Cell> make_paged_cell(const LayerRules& rules, CellId id, const Box& box, int16_t precedence) {
  return std::make_unique<PagedCell>(rules, id, box, precedence);
}

}  // namespace sprout::world
