#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "vfs/world/aim.hpp"
#include "vfs/world/atlas.hpp"
#include "vfs/world/layer.hpp"

using namespace sprout;
using namespace sprout::vfs;
using namespace sprout::world;

namespace {

constexpr double kDefaultLookahead = 2.5;
constexpr double kPlanInterval = 0.125;
constexpr double kReachCells = 4;
constexpr double kFarthestCell = 1e9;
constexpr size_t kMaxHints = 16;
constexpr double kFrameMemory = 0.5;  // seconds
constexpr double kFrameHeadroom = 0.7;
constexpr double kRateMargin = 0.15;

struct Hint {
  Point place;
  double until = 0;
};

}  // namespace

struct sprout_world {
  sprout_world(sprout_game* game, sprout_loader* loader, const sprout_world_options& options)
      : game_(game), options_(options) {
    require_given(game, loader, options.layers);
    if (!std::isnormal(options.cell_size) || options.cell_size < 0) fail(Fault::invalid, "cell_size must be above 0");
    if (!(options.lookahead_seconds >= 0 && options.frame_seconds >= 0)) fail(Fault::invalid, "a time is negative");
    if (options_.lookahead_seconds == 0) options_.lookahead_seconds = kDefaultLookahead;
    for (const sprout_layer& layer : std::span(options.layers, options.layer_count)) {
      layers_.push_back(std::make_unique<Layer>(layer, loader, options.cell_size));
      if (layer.atlas != nullptr) atlases_.insert(layer.atlas);
    }
  }

  void update(const sprout_viewer& viewer) {
    require_in_world(viewer.position);
    if (!std::isfinite(viewer.velocity.x + viewer.velocity.y + viewer.seconds + viewer.frame_seconds) ||
        viewer.seconds < 0)
      fail(Fault::invalid, "the viewer's velocity and times must be finite, and time must not run backwards");
    now_ += viewer.seconds;
    watch_frames(viewer);
    const Point last = round_.course.position();
    const bool jumped = std::hypot(viewer.position.x - last.x, viewer.position.y - last.y) > options_.cell_size / 4;
    if (!std::exchange(stale_, false) && !jumped && now_ - round_.now < kPlanInterval) return;
    const double seconds = now_ - round_.now;
    round_.course = {viewer.position, viewer.velocity, options_.lookahead_seconds, kReachCells * options_.cell_size};
    watch_line(seconds);
    round_ = {round_.course, now_, frame_aim_.level(), download_aim_.level()};
    plan();
    for (sprout_atlas* atlas : atlases_) atlas->commit(seconds);
  }

  void hint(Point place, double seconds) {
    require_in_world(place);
    std::erase_if(hints_, [&](const Hint& hint) { return hint.place.x == place.x && hint.place.y == place.y; });
    if (hints_.size() == kMaxHints) hints_.erase(hints_.begin());
    hints_.push_back({place, now_ + seconds});
    stale_ = true;
  }

  void forecast(Point place, sprout_forecast* forecast) const {
    require_in_world(place);
    std::list<std::string> paths;
    std::vector<sprout_need> needs;
    const sprout_wait never{};
    for (const auto& layer : layers_) {
      for (const CellId id : layer->cells_around(place)) {
        const char* path = paths.emplace_back(layer->rules().path_of(id)).c_str();
        if (sprout_info info; sprout_stat(game_, path, &never, &info, nullptr) == SPROUT_NOT_FOUND) continue;
        // A paged texture's first chunk holds its coarsest page.
        needs.push_back(layer->rules().atlas != nullptr ? sprout_need{.path = path, .size = 1}
                                                        : sprout_need{.path = path, .level = SPROUT_COARSEST});
      }
    }
    sprout_error error{};
    *forecast = {};
    if (!needs.empty()) sprout_get_forecast(game_, needs.data(), needs.size(), SPROUT_NORMAL, forecast, &error);
    throw_if_failed(error);
  }

  sprout_cell cell(uint32_t layer, CellId id) const {
    return layer < layers_.size() ? layers_[layer]->describe(id) : sprout_cell{};
  }

  sprout_world_status status() const {
    sprout_world_status status{.frame_level = round_.frame_level, .download_level = round_.download_level};
    for (const auto& layer : layers_) layer->count(status);
    return status;
  }

 private:
  void require_in_world(Point point) const {
    if (!(std::abs(point.x) + std::abs(point.y) < kFarthestCell * options_.cell_size))
      fail(Fault::invalid, "({}, {}) is not a place within {} cells of the origin", point.x, point.y, kFarthestCell);
  }

  void watch_frames(const sprout_viewer& viewer) {
    const double limit = options_.frame_seconds;
    if (limit == 0) return;
    // Clamped, so that one long stall does not count as many slow frames.
    frame_ += (std::min(viewer.frame_seconds, 2 * limit) - frame_) * std::min(1.0, viewer.seconds / kFrameMemory);
    using enum Aim::Evidence;
    frame_aim_.observe(frame_ > limit                    ? too_fine
                       : frame_ < limit * kFrameHeadroom ? too_coarse
                                                         : right,
                       std::min(viewer.seconds, kFrameMemory), demand_.coarsest_level);
  }

  // A level is worth downloading if the line has something to spare after all coarser ones.
  void watch_line(double seconds) {
    demand_ = {};
    for (const auto& layer : layers_) layer->add_demand(round_.course.speed(), demand_);
    sprout_progress progress{};
    sprout_get_progress(game_, &progress, nullptr);
    const auto rate = static_cast<double>(progress.rate);
    const auto from = [&](uint32_t level) {
      return std::accumulate(demand_.detail.begin() + level, demand_.detail.end(), demand_.coarsest);
    };
    const uint32_t level = download_aim_.level();
    using enum Aim::Evidence;
    const bool starved = progress.queued > 0 && rate > 0 && rate < from(level + 1) * (1 - kRateMargin);
    // An idle line's last measurement may be old, so it is tried again.
    const bool roomy = progress.queued == 0 || rate > from(level) * (1 + kRateMargin);
    download_aim_.observe(starved ? too_fine : roomy ? too_coarse : right, seconds, demand_.coarsest_level);
  }

  void plan() {
    std::erase_if(hints_, [&](const Hint& hint) { return !(hint.until > now_); });
    std::vector<Point> places(hints_.size());
    std::ranges::transform(hints_, places.begin(), &Hint::place);
    std::vector<Upgrade> upgrades;
    for (const auto& layer : layers_) layer->plan(round_, places, upgrades);
    share_budget(upgrades);
    for (const auto& layer : layers_) layer->settle(round_);
  }

  // The coarsest levels, then detail by its worth, and then the cells that were left.
  void share_budget(std::vector<Upgrade>& upgrades) {
    const uint64_t budget = options_.budget_bytes != 0 ? options_.budget_bytes : UINT64_MAX;
    uint64_t spent = 0;
    for (const auto& layer : layers_) spent += layer->least_bytes();
    std::ranges::stable_sort(upgrades, std::greater(), &Upgrade::worth);
    for (const Upgrade& upgrade : upgrades) {
      if (spent + upgrade.bytes <= budget && upgrade.cell->grant(upgrade)) spent += upgrade.bytes;
    }
    for (const auto& layer : layers_) {
      uint64_t kept = layer->kept_bytes();
      while (kept > 0 && spent + kept > budget) kept -= layer->drop_oldest_kept().value_or(kept);
      spent += kept;
    }
  }

  sprout_game* game_;
  sprout_world_options options_;
  std::vector<std::unique_ptr<Layer>> layers_;
  std::set<sprout_atlas*> atlases_;
  std::vector<Hint> hints_;
  Round round_;
  Demand demand_;
  Aim frame_aim_{Aim::Trials::costly};
  Aim download_aim_{Aim::Trials::free};
  double now_ = 0;
  double frame_ = 0;
  bool stale_ = true;
};

sprout_status sprout_world_create(sprout_game* game, sprout_loader* loader, const sprout_world_options* options,
                                  sprout_world** world, sprout_error* error) {
  return guarded(error, [&] {
    require_given(options, world);
    *world = nullptr;
    *world = new sprout_world(game, loader, *options);
  });
}

void sprout_world_destroy(sprout_world* world) { delete world; }

sprout_status sprout_world_update(sprout_world* world, const sprout_viewer* viewer, sprout_error* error) {
  return guarded(error, [&] {
    require_given(world, viewer);
    world->update(*viewer);
  });
}

sprout_status sprout_world_hint(sprout_world* world, sprout_point place, double seconds, sprout_error* error) {
  return guarded(error, [&] {
    require_given(world);
    world->hint(place, seconds);
  });
}

sprout_status sprout_world_forecast(sprout_world* world, sprout_point place, sprout_forecast* forecast,
                                    sprout_error* error) {
  return guarded(error, [&] {
    require_given(world, forecast);
    world->forecast(place, forecast);
  });
}

sprout_cell sprout_world_cell(const sprout_world* world, uint32_t layer, int32_t x, int32_t y) {
  return world != nullptr ? world->cell(layer, {x, y}) : sprout_cell{};
}

void sprout_world_get_status(const sprout_world* world, sprout_world_status* status) {
  if (status != nullptr) *status = world != nullptr ? world->status() : sprout_world_status{};
}
