#include "streaming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace meadow {
namespace {

using sprout::sdk::call;

enum Type : uint32_t { kGround, kProps, kModels };

constexpr double kMargin = 25;  // beyond the view, within which a sudden turn finds the coarsest level loaded
constexpr sprout_budget kFrameBudget = {.microseconds = 300};

template <class Item>
std::vector<Item> to_items(const sprout_view& view) {
  std::vector<Item> items(view.size / sizeof(Item));
  if (!items.empty()) std::memcpy(items.data(), view.data, items.size() * sizeof(Item));
  return items;
}

void replace(Encoded& picture, const void* data, size_t size) {
  picture.bytes.assign(static_cast<const char*>(data), size);
  ++picture.version;
}

template <class Owner, class Create, class... Arguments>
void create(Owner& owner, Create function, Arguments... arguments) {
  typename Owner::pointer object = nullptr;
  call(function, arguments..., &object);
  owner.reset(object);
}

int floor_to(double value, double step) { return static_cast<int>(std::floor(value / step)); }

double distance_to_square(sprout_point eye, int x, int y, double side) {
  return std::hypot(eye.x - std::clamp(eye.x, x * side, (x + 1) * side),
                    eye.y - std::clamp(eye.y, y * side, (y + 1) * side));
}

}  // namespace

Streaming::Streaming(bool whole_files, double frame_seconds) : whole_files_(whole_files) {
  create(loader_, sprout_loader_create, game_.get());
  create_cache();
  create_world(frame_seconds);
}

void Streaming::create_cache() {
  create(cache_, sprout_cache_create, loader_.get(), uint64_t{0});
  const sprout_cache_policy models = {
      .preload = kModelPaths,
      .make = [](void*, const char*, sprout_loaded* loaded, uint64_t*) -> void* {
        return new std::vector<Corner>(to_items<Corner>(loaded->view));
      },
      .destroy = [](void*, void* model) { delete static_cast<std::vector<Corner>*>(model); }};
  call(sprout_cache_set_policy, cache_.get(), kModels, &models);
}

void Streaming::create_world(double frame_seconds) {
  const sprout_atlas_options atlas = {
      .slots = kSlots,
      .type = kGround,
      .upload =
          [](void* user, uint32_t slot, const char* path, sprout_page page, const void* data, size_t size) {
            auto& self = *static_cast<Streaming*>(user);
            replace(self.slots_[slot], data, size);
            self.on_load(fmt::format("{} {} {} {}", path, page.level, page.x, page.y));
          },
      .user = this};
  create(atlas_, sprout_atlas_create, loader_.get(), &atlas);

  const sprout_layer overview = {.path = kOverviewPath,
                                 .on_loaded =
                                     [](void* user, int32_t, int32_t, sprout_loaded* loaded) {
                                       replace(static_cast<Streaming*>(user)->overview_, loaded->view.data,
                                               loaded->view.size);
                                     },
                                 .user = this};
  const sprout_layer props = {.path = kPropsPath,
                              .type = kProps,
                              .importance = 0.1,
                              .radius = kViewRadius + 10,
                              .keep = 32,
                              .on_loaded =
                                  [](void* user, int32_t x, int32_t y, sprout_loaded* loaded) {
                                    auto& self = *static_cast<Streaming*>(user);
                                    self.props_[{x, y}] = to_items<Prop>(loaded->view);
                                    self.on_load(fmt::format("props {} {}", x, y));
                                  },
                              .on_dropped =
                                  [](void* user, int32_t x, int32_t y) {
                                    static_cast<Streaming*>(user)->props_.erase({x, y});
                                  },
                              .user = this};
  const sprout_layer ground = {.path = kGroundPath,
                               .radius = kViewRadius + kMargin,
                               .detail_radius = {kFullDetailRadius, kViewRadius},
                               .keep = 32,
                               .atlas = atlas_.get()};
  const sprout_layer layers[] = {overview, props, ground};
  const sprout_world_options world = {
      .cell_size = kCellSize, .layers = layers, .layer_count = whole_files_ ? 2U : 3U, .frame_seconds = frame_seconds};
  create(world_, sprout_world_create, game_.get(), loader_.get(), &world);
}

void Streaming::update(const sprout_viewer& viewer) {
  call(sprout_world_update, world_.get(), &viewer);
  sprout_loader_drain(loader_.get(), &kFrameBudget);
  sprout_cache_tick(cache_.get(), viewer.seconds);
  find_patches(viewer.position);
  if (whole_files_) load_whole_files();
}

void Streaming::expect_teleport(sprout_point place, double seconds) {
  call(sprout_world_hint, world_.get(), place, seconds);
}

void Streaming::find_patches(sprout_point eye) {
  const uint32_t finest = status().frame_level;
  patches_.clear();
  for (int y = std::max(0, floor_to(eye.y - kViewRadius, kPageSize)); y <= floor_to(eye.y + kViewRadius, kPageSize);
       ++y) {
    for (int x = std::max(0, floor_to(eye.x - kViewRadius, kPageSize)); x <= floor_to(eye.x + kViewRadius, kPageSize);
         ++x) {
      const double distance = distance_to_square(eye, x, y, kPageSize);
      if (distance >= kViewRadius) continue;
      const sprout_texture* texture = ground({x / kPagesASide, y / kPagesASide}).texture;
      const auto page = [&](uint32_t level) {
        return sprout_texture_lookup(texture, {level, static_cast<uint32_t>(x % kPagesASide) >> level,
                                               static_cast<uint32_t>(y % kPagesASide) >> level});
      };
      const uint32_t wanted = std::max(finest, distance < kFullDetailRadius ? 0U : 1U);
      Patch patch{x, y, page(finest), page(wanted)};
      if (patch.drawn.level > wanted) patch.drawn = patch.best;
      patches_.push_back(patch);
    }
  }
}

// Only for comparison, so its ground is counted but not drawn.
void Streaming::load_whole_files() {
  std::map<Cell, WholeFile> in_view;
  for (Patch& patch : patches_) {
    const Cell cell = {patch.x / kPagesASide, patch.y / kPagesASide};
    in_view.insert(files_.extract(cell));
    WholeFile& file = in_view[cell];
    if (file.loaded) patch.best = {0, 0};
    if (file.load != 0) continue;
    const std::string path =
        fmt::format(fmt::runtime(kGroundPath), fmt::arg("x", cell.first), fmt::arg("y", cell.second));
    const auto arrived = [](void* user, sprout_loaded* loaded) {
      static_cast<WholeFile*>(user)->loaded = loaded->error.status == SPROUT_OK;
    };
    const sprout_load load = {.path = path.c_str(), .precedence = turn_--, .on_loaded = arrived, .user = &file};
    call(sprout_loader_load, loader_.get(), &load, &file.load);
  }
  for (const auto& [cell, file] : files_) sprout_loader_cancel(loader_.get(), file.load);
  files_ = std::move(in_view);
}

std::span<const Corner> Streaming::model(Model model) const {
  const auto* corners =
      static_cast<const std::vector<Corner>*>(sprout_cache_get(cache_.get(), kModels, kModelPaths[model]));
  return corners != nullptr ? *corners : std::span<const Corner>();
}

sprout_world_status Streaming::status() const {
  sprout_world_status status;
  sprout_world_get_status(world_.get(), &status);
  return status;
}

}  // namespace meadow
