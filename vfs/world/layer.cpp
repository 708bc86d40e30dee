#include "vfs/world/layer.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "vfs/api/edge.hpp"

namespace sprout::world {
namespace {

constexpr double kMaxRadiusCells = 50;

LayerRules complete(const sprout_layer& options, sprout_loader* loader, double cell_size) {
  vfs::require_given(options.path);
  vfs::checked_type(options.type);
  LayerRules rules{options, options.path, loader, cell_size};
  rules.path = nullptr;
  const auto require = [&](bool holds, const char* what) {
    if (!holds) fail(Fault::invalid, "the layer {} needs {}", rules.pattern, what);
  };
  const auto is_distance = [&](double value) { return value >= 0 && value <= kMaxRadiusCells * cell_size; };
  rules.base = rules.pattern.find("{x}") == std::string::npos;
  require(rules.base == (rules.pattern.find("{y}") == std::string::npos), "both {x} and {y}, or neither");
  require((options.atlas == nullptr) != (options.on_loaded == nullptr), "either an atlas or on_loaded");
  require(options.importance >= 0 && std::isfinite(options.importance), "an importance of 0 or more");
  require(is_distance(options.radius) && is_distance(options.leave_radius) &&
              std::ranges::all_of(options.detail_radius, is_distance),
          "radii between 0 and 50 cells");
  if (rules.importance == 0) rules.importance = 1;
  rules.square = rules.radius == 0;
  if (rules.square) rules.radius = cell_size;
  if (rules.leave_radius == 0) rules.leave_radius = rules.radius + cell_size / 2;
  require(rules.leave_radius >= rules.radius, "a leave_radius of at least its radius");
  for (double& radius : rules.detail_radius) {
    if (radius == 0) radius = rules.square ? std::hypot(cell_size, cell_size) : rules.radius;
  }
  return rules;
}

}  // namespace

std::string LayerRules::path_of(CellId cell) const {
  return boost::replace_all_copy(boost::replace_all_copy(pattern, "{x}", std::to_string(cell.x)), "{y}",
                                 std::to_string(cell.y));
}

Layer::Layer(const sprout_layer& options, sprout_loader* loader, double cell_size)
    : rules_(complete(options, loader, cell_size)) {}

Box Layer::box_of(CellId id) const {
  const double size = rules_.cell_size;
  return {{id.x * size, id.y * size}, {(id.x + 1.0) * size, (id.y + 1.0) * size}};
}

double Layer::distance(CellId id, Point point) const {
  const Box box = box_of(id);
  if (!rules_.square) return box.distance(point);
  return std::max({box.low.x - point.x, point.x - box.high.x, box.low.y - point.y, point.y - box.high.y, 0.0});
}

std::vector<CellId> Layer::cells_in(const Box& box) const {
  const auto at = [&](double position) { return static_cast<int32_t>(std::floor(position / rules_.cell_size)); };
  std::vector<CellId> cells;
  for (int32_t y = at(box.low.y); y <= at(box.high.y); ++y) {
    for (int32_t x = at(box.low.x); x <= at(box.high.x); ++x) cells.push_back({x, y});
  }
  return cells;
}

std::vector<CellId> Layer::cells_around(Point place) const {
  if (rules_.base) return {CellId{}};
  const double radius = rules_.radius;
  std::vector<CellId> cells = cells_in({{place.x - radius, place.y - radius}, {place.x + radius, place.y + radius}});
  std::erase_if(cells, [&](CellId id) { return distance(id, place) > radius; });
  return cells;
}

// With the precedence of each one's coarsest level.
std::map<CellId, int16_t> Layer::wanted(const Course& course, std::span<const Point> hints) const {
  std::map<CellId, int16_t> cells;
  const auto add = [&](CellId id, Band band, Point from) {
    const double nearness = rules_.base ? 1 : 1 / (1 + box_of(id).distance(from) / rules_.cell_size);
    const int16_t value = precedence(band, rules_.importance * nearness * nearness);
    int16_t& best = cells.try_emplace(id, value).first->second;
    best = std::max(best, value);
  };
  for (const CellId id : cells_around(course.position())) add(id, Band::coarsest, course.shortly());
  if (rules_.base) return cells;
  for (const CellId id : cells_in(course.bounds(rules_.radius))) {
    if (course.band(box_of(id), rules_.radius) == Band::soon) add(id, Band::coarsest, course.shortly());
  }
  for (const Point hint : hints) {
    for (const CellId id : cells_around(hint)) add(id, Band::hinted, hint);
  }
  return cells;
}

void Layer::plan(const Round& round, std::span<const Point> hints, std::vector<Upgrade>& upgrades) {
  std::map<CellId, int16_t> active = wanted(round.course, hints);
  std::vector<CellId> left;
  for (const auto& [id, held] : cells_) {
    if (held.kept || active.contains(id)) continue;
    if (distance(id, round.course.position()) > rules_.leave_radius) {
      left.push_back(id);
    } else {
      active.emplace(id, precedence(Band::later, 1));
    }
  }
  for (const auto& [id, first] : active) {
    Held& held = cells_[id];
    if (held.kept) kept_.erase(*std::exchange(held.kept, std::nullopt));
    if (!held.cell) {
      held.cell = rules_.atlas != nullptr ? make_paged_cell(rules_, id, box_of(id), first)
                                          : make_file_cell(rules_, id, box_of(id));
    }
    held.cell->plan(round, first, upgrades);
  }
  for (const CellId id : left) leave(id);
}

void Layer::leave(CellId id) {
  Held& held = cells_.at(id);
  if (held.cell->describe().state != SPROUT_CELL_LOADED) return void(cells_.erase(id));
  held.cell->rest();
  held.kept = kept_.insert(kept_.end(), id);
  if (kept_.size() > rules_.keep) drop_oldest_kept();
}

void Layer::settle(const Round& round) {
  for (const auto& [id, held] : cells_) {
    if (!held.kept) held.cell->settle(round);
  }
}

std::optional<uint64_t> Layer::drop_oldest_kept() {
  if (kept_.empty()) return std::nullopt;
  const auto node = cells_.extract(kept_.front());
  kept_.pop_front();
  return node.mapped().cell->held_bytes();
}

sprout_cell Layer::describe(CellId id) const {
  const auto found = cells_.find(id);
  if (found == cells_.end()) return {};
  sprout_cell cell = found->second.cell->describe();
  if (found->second.kept) cell.state = SPROUT_CELL_KEPT;
  return cell;
}

uint64_t Layer::least_bytes() const {
  uint64_t bytes = 0;
  for (const auto& [id, held] : cells_) bytes += held.kept ? 0 : held.cell->least_bytes();
  return bytes;
}

uint64_t Layer::kept_bytes() const {
  uint64_t bytes = 0;
  for (const CellId id : kept_) bytes += cells_.at(id).cell->held_bytes();
  return bytes;
}

void Layer::count(sprout_world_status& status) const {
  for (const auto& [id, held] : cells_) {
    const sprout_cell_state state = held.cell->describe().state;
    status.cells += state == SPROUT_CELL_LOADED ? 1 : 0;
    status.loading += state == SPROUT_CELL_LOADING ? 1 : 0;
    status.bytes += held.cell->held_bytes();
  }
}

// Each level is needed along a strip as wide as its circle, with as many bytes for the area as the cells at hand have.
void Layer::add_demand(double speed, Demand& demand) const {
  const auto known = static_cast<double>(
      std::ranges::count_if(cells_, [](const auto& item) { return !item.second.cell->sizes().empty(); }));
  const double size = rules_.cell_size;
  const double cells_for_width = rules_.base || known == 0 ? 0 : speed / (size * size) / known;
  for (const auto& [id, held] : cells_) {
    const LevelSizes& sizes = held.cell->sizes();
    if (sizes.empty()) continue;
    const auto coarsest = static_cast<uint32_t>(std::min<size_t>(sizes.size(), SPROUT_MAX_LEVELS) - 1);
    demand.coarsest_level = std::max(demand.coarsest_level, coarsest);
    demand.coarsest += cells_for_width * (2 * rules_.radius + size) * static_cast<double>(sizes.back());
    for (uint32_t level = 0; level < coarsest; ++level) {
      const double width = 2 * rules_.detail_radius[level] + (rules_.atlas != nullptr ? 0 : size);
      demand.detail[level] += cells_for_width * width * static_cast<double>(sizes[level]);
    }
  }
}

}  // namespace sprout::world
