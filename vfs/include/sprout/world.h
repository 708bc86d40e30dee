/* World streaming. Part of the optional library sprout-world.
 *
 * A world is a grid of square cells, in layers such as terrain, major objects, detail and audio. Cell (x, y) covers
 * [x, x + 1) by [y, y + 1) times the cell size. Tell the world where the player is each frame, and it keeps the cells
 * around them loaded: first the coarsest level of each, then the detail that covers most ground for the fewest bytes.
 * A cell with no file is empty. Use a world from its loader's thread; its callbacks must not call it.
 */
#ifndef SPROUT_WORLD_H
#define SPROUT_WORLD_H

#include <sprout/texture.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sprout_world sprout_world;

typedef struct sprout_point {
  double x;
  double y;
} sprout_point;

/* Zero what you do not need. Distances are from the player to the nearest point of a cell or page. */
typedef struct sprout_layer {
  const char* path;    /* such as "cells/{x}_{y}.glb"; with no {x} and {y}, a part of the base world, always loaded */
  uint32_t type;       /* of its loads, unless it is paged */
  double importance;   /* against other layers; 0 means 1 */
  double radius;       /* cells within it are loaded; 0 means the 3 by 3 cells round the player. At most 50 cells. */
  double leave_radius; /* and stay until they are beyond this; 0 means half a cell more */
  double detail_radius[SPROUT_MAX_LEVELS]; /* within which each level is wanted; 0 means `radius` */
  uint32_t keep;                           /* how many cells stay loaded after they were left */

  /* Either each cell is a paged texture, whose pages go to this atlas. The world commits it, so use it for no more. */
  sprout_atlas* atlas;
  /* Or each is a whole file, which comes here at one level after another, until the cell is dropped. */
  void (*on_loaded)(void* user, int32_t x, int32_t y, sprout_loaded* loaded);
  void (*on_dropped)(void* user, int32_t x, int32_t y);
  void* user;
} sprout_layer;

typedef struct sprout_world_options {
  double cell_size;
  const sprout_layer* layers;
  uint32_t layer_count;
  uint64_t budget_bytes;    /* for the whole files held; coarsest levels may exceed it. 0 for no limit. */
  double lookahead_seconds; /* how early things are fetched along the player's way; 0 means 2.5 */
  double frame_seconds;     /* while frames take longer, it aims for coarser levels; 0 turns that off */
} sprout_world_options;

SPROUT_API sprout_status sprout_world_create(sprout_game* game, sprout_loader* loader,
                                             const sprout_world_options* options, sprout_world** world,
                                             sprout_error* error);
/* Drops every cell. Call it before the atlases and the loader are destroyed. */
SPROUT_API void sprout_world_destroy(sprout_world* world);

typedef struct sprout_viewer {
  sprout_point position;
  sprout_point velocity; /* a second */
  double seconds;        /* since the last update */
  double frame_seconds;  /* that the last frame's work took, without waiting for the display */
} sprout_viewer;

/* Call it each frame, and drain the loader. A jump in position is a teleport, and takes effect at once. */
SPROUT_API sprout_status sprout_world_update(sprout_world* world, const sprout_viewer* viewer, sprout_error* error);
/* The player may soon teleport here. For so many seconds the cells there load too, after what is in view. */
SPROUT_API sprout_status sprout_world_hint(sprout_world* world, sprout_point place, double seconds,
                                           sprout_error* error);
/* How long until a player at `place` would have the coarsest level of every cell. See sprout_get_forecast. */
SPROUT_API sprout_status sprout_world_forecast(sprout_world* world, sprout_point place, sprout_forecast* forecast,
                                               sprout_error* error);

typedef enum sprout_cell_state {
  SPROUT_CELL_UNWANTED = 0,
  SPROUT_CELL_LOADING = 1, /* a failed load is tried again */
  SPROUT_CELL_LOADED = 2,
  SPROUT_CELL_KEPT = 3, /* loaded, but left behind */
  SPROUT_CELL_EMPTY = 4,
  SPROUT_CELL_BROKEN = 5 /* its file is a folder, or is not paged as its layer is */
} sprout_cell_state;

typedef struct sprout_cell {
  sprout_cell_state state;
  uint32_t level;                /* of a whole file */
  const sprout_texture* texture; /* in a paged layer; valid until the next update */
} sprout_cell;

/* `layer` counts from 0. The base world is at cell (0, 0). */
SPROUT_API sprout_cell sprout_world_cell(const sprout_world* world, uint32_t layer, int32_t x, int32_t y);

typedef struct sprout_world_status {
  uint32_t cells;          /* loaded or kept */
  uint32_t loading;        /* wanted, with no level yet; a loading screen can end at 0 */
  uint64_t bytes;          /* of the whole files held */
  uint32_t frame_level;    /* the finest level that frame time allows; draw none finer */
  uint32_t download_level; /* the finest that the line can keep up with; finer ones load only if installed */
} sprout_world_status;

SPROUT_API void sprout_world_get_status(const sprout_world* world, sprout_world_status* status);

#ifdef __cplusplus
}
#endif

#endif
