#include "vfs/loader/loader.hpp"

#include <sprout/loader.h>

#include <algorithm>

#include "vfs/api/objects.hpp"

using namespace sprout;
using namespace sprout::vfs;

static_assert(SPROUT_MAX_LEVELS == kMaxLevels && static_cast<int>(LoadMode::deadline) == SPROUT_LOAD_DEADLINE);

struct sprout_loader {
  explicit sprout_loader(const Content& content) : loader(content) { priorities.fill(Priority::normal); }

  Loader loader;
  std::array<Priority, SPROUT_MAX_TYPES> priorities{};
};

namespace {

Load to_load(const sprout_loader& loader, const sprout_load& load) {
  const int mode = load.mode;
  if (mode < SPROUT_LOAD_EXACT || mode > SPROUT_LOAD_DEADLINE) fail(Fault::invalid, "{} is no sprout_load_mode", mode);
  if (mode >= SPROUT_LOAD_LADDER && (load.offset != 0 || load.size != 0))
    fail(Fault::invalid, "a ladder or a deadline takes whole levels, so leave offset and size at 0");
  return {load.path,
          {loader.priorities[checked_type(load.type)], load.precedence},
          static_cast<LoadMode>(mode),
          load.level,
          to_range(load.offset, load.size != 0 ? load.size : UINT64_MAX),
          Clock::now() + std::chrono::milliseconds(load.deadline_ms)};
}

void hand_over(Loaded& result, sprout_on_loaded on_loaded, void* user) {
  sprout_loaded loaded{result.id,
                       {},
                       result.last ? 1U : 0U,
                       static_cast<uint32_t>(result.level),
                       static_cast<uint32_t>(result.level_count)};
  std::ranges::copy(result.sizes, loaded.level_sizes);
  if (result.error) report(*result.error, &loaded.error);
  loaded.view = to_view(std::move(result.view));
  on_loaded(user, &loaded);
  sprout_view_release(&loaded.view);
}

}  // namespace

sprout_status sprout_loader_create(sprout_game* game, sprout_loader** loader, sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, loader);
    *loader = nullptr;
    *loader = new sprout_loader(*game->content);
  });
}

void sprout_loader_destroy(sprout_loader* loader) { delete loader; }

sprout_status sprout_loader_set_type(sprout_loader* loader, uint32_t type, sprout_priority priority,
                                     sprout_error* error) {
  return guarded(error, [&] {
    require_given(loader);
    loader->priorities[checked_type(type)] = to_priority(priority);
  });
}

sprout_status sprout_loader_load(sprout_loader* loader, const sprout_load* load, uint64_t* id, sprout_error* error) {
  return guarded(error, [&] {
    require_given(loader, load);
    require_given(load->path, load->on_loaded);
    const LoadId started = loader->loader.load(
        to_load(*loader, *load),
        [on_loaded = load->on_loaded, user = load->user](Loaded& result) { hand_over(result, on_loaded, user); });
    if (id != nullptr) *id = started;
  });
}

void sprout_loader_cancel(sprout_loader* loader, uint64_t id) {
  if (loader != nullptr) loader->loader.cancel(id);
}

void sprout_loader_reprioritize(sprout_loader* loader, uint64_t id, uint32_t type, int16_t precedence) {
  if (loader != nullptr && type < SPROUT_MAX_TYPES)
    loader->loader.reprioritize(id, {loader->priorities[type], precedence});
}

uint32_t sprout_loader_drain(sprout_loader* loader, const sprout_budget* budget) {
  if (loader == nullptr) return 0;
  const sprout_budget limits = budget != nullptr ? *budget : sprout_budget{};
  const Clock::time_point until = limits.microseconds != 0
                                      ? Clock::now() + std::chrono::microseconds(limits.microseconds)
                                      : Clock::time_point::max();
  return static_cast<uint32_t>(loader->loader.drain(until, limits.bytes != 0 ? limits.bytes : UINT64_MAX));
}

uint32_t sprout_loader_pending(const sprout_loader* loader) {
  return loader != nullptr ? static_cast<uint32_t>(loader->loader.pending()) : 0;
}
