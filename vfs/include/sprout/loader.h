/* The async loader: files and ranges, read and downloaded off the game's thread, and handed over within a budget.
 *
 * A loader has one I/O thread. The calls below pass work to and from it through lock-free queues, and never wait for
 * the disk, the network or that thread. Use a loader from one thread at a time; callbacks run there, inside
 * sprout_loader_drain, and may call anything here but drain and destroy.
 *
 * Loads go by priority, then by precedence, then newest first. A better priority interrupts a download. A higher
 * precedence only goes next, so it is cheap to change every few frames.
 */
#ifndef SPROUT_LOADER_H
#define SPROUT_LOADER_H

#include <sprout/sprout.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPROUT_MAX_LEVELS 8
#define SPROUT_MAX_TYPES 64 /* a resource type is any number below this that the game picks */

typedef struct sprout_loader sprout_loader;

SPROUT_API sprout_status sprout_loader_create(sprout_game* game, sprout_loader** loader, sprout_error* error);
/* Before sprout_detach. Open loads are cancelled. */
SPROUT_API void sprout_loader_destroy(sprout_loader* loader);
/* The priority of this type's later loads. It starts as SPROUT_NORMAL. */
SPROUT_API sprout_status sprout_loader_set_type(sprout_loader* loader, uint32_t type, sprout_priority priority,
                                                sprout_error* error);

typedef struct sprout_loaded {
  uint64_t id;
  sprout_error error;
  uint32_t last; /* 0 if a finer level will follow */
  uint32_t level;
  uint32_t level_count;
  uint64_t level_sizes[SPROUT_MAX_LEVELS];
  sprout_view view; /* released after the callback; to keep it, copy it and zero this one */
} sprout_loaded;

typedef void (*sprout_on_loaded)(void* user, sprout_loaded* loaded);

typedef enum sprout_load_mode {
  SPROUT_LOAD_EXACT = 0,   /* `level`, or a range of it */
  SPROUT_LOAD_HERE = 1,    /* the same, but SPROUT_ABSENT instead of a download */
  SPROUT_LOAD_LADDER = 2,  /* the best level that is here or else the coarsest, and then finer ones up to `level` */
  SPROUT_LOAD_DEADLINE = 3 /* once: the best level up to `level` that can be had in time, or SPROUT_TIMEOUT */
} sprout_load_mode;

/* Zero what you do not need. */
typedef struct sprout_load {
  const char* path;
  uint32_t type;
  int16_t precedence;
  sprout_load_mode mode;
  uint32_t level; /* past the file's levels, its coarsest */
  uint64_t offset;
  uint64_t size; /* 0: to the end. Ladders and deadlines take whole levels. */
  uint32_t deadline_ms;
  sprout_on_loaded on_loaded;
  void* user;
} sprout_load;

/* `on_loaded` is called until `last` is set, as it is on failure, unless the load is cancelled. `id` may be NULL. */
SPROUT_API sprout_status sprout_loader_load(sprout_loader* loader, const sprout_load* load, uint64_t* id,
                                            sprout_error* error);
/* Its callback is not called again, and its download stops. These two ignore a load that has ended. */
SPROUT_API void sprout_loader_cancel(sprout_loader* loader, uint64_t id);
/* Gives a load the priority of `type`, and this precedence. */
SPROUT_API void sprout_loader_reprioritize(sprout_loader* loader, uint64_t id, uint32_t type, int16_t precedence);

typedef struct sprout_budget {
  uint32_t microseconds; /* your callbacks' time included; 0 for no limit */
  uint64_t bytes;        /* 0 for no limit */
} sprout_budget;

/* Calls the callbacks of what is ready, in the loads' order, until the budget is spent. One is always let through, so
 * that a large file is not held back for ever. `budget` may be NULL. Returns how many were called. */
SPROUT_API uint32_t sprout_loader_drain(sprout_loader* loader, const sprout_budget* budget);
/* The loads that have not ended. */
SPROUT_API uint32_t sprout_loader_pending(const sprout_loader* loader);

#ifdef __cplusplus
}
#endif

#endif
