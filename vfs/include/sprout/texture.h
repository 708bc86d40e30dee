/* Virtual textures. Part of the optional library sprout-world.
 *
 * A paged texture is one file that holds mip levels cut into pages. Level 0 is the finest, and each next level has half
 * the columns and rows, down to a single page. Each page is downloaded alone. What it holds is up to you: JPEG, BC7...
 *
 * An atlas shares a fixed number of slots, such as the tiles of one GPU texture, among its textures' pages. Say which
 * pages you want and commit, and it calls `upload` as each arrives. A texture's indirection table gives the best page
 * that is resident for each spot. Use all this from the loader's thread.
 */
#ifndef SPROUT_TEXTURE_H
#define SPROUT_TEXTURE_H

#include <sprout/loader.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sprout_atlas sprout_atlas;
typedef struct sprout_texture sprout_texture;

typedef struct sprout_page {
  uint32_t level;
  uint32_t x;
  uint32_t y;
} sprout_page;

typedef struct sprout_atlas_options {
  uint32_t slots; /* 1 to 65,535 */
  uint32_t type;  /* of its loads */
  /* Put these bytes in this slot. It runs inside sprout_loader_drain, and must not call the atlas. */
  void (*upload)(void* user, uint32_t slot, const char* path, sprout_page page, const void* data, size_t size);
  void* user;
} sprout_atlas_options;

SPROUT_API sprout_status sprout_atlas_create(sprout_loader* loader, const sprout_atlas_options* options,
                                             sprout_atlas** atlas, sprout_error* error);
/* Closes its textures too. */
SPROUT_API void sprout_atlas_destroy(sprout_atlas* atlas);

/* Returns at once. The table and the coarsest page are loaded with this precedence, and stay while it is open. */
SPROUT_API sprout_status sprout_texture_open(sprout_atlas* atlas, const char* path, int16_t precedence,
                                             sprout_texture** texture, sprout_error* error);
SPROUT_API void sprout_texture_close(sprout_texture* texture);
SPROUT_API void sprout_texture_set_precedence(sprout_texture* texture, int16_t precedence);

typedef struct sprout_texture_info {
  uint32_t levels;  /* 0 until the table is loaded */
  uint32_t columns; /* of level 0 */
  uint32_t rows;
  uint64_t changes; /* rises when the indirection table changes */
} sprout_texture_info;

/* Fails as the last attempt to load the table did. It is tried again, unless the file is missing or is not paged. */
SPROUT_API sprout_status sprout_texture_get_info(const sprout_texture* texture, sprout_texture_info* info,
                                                 sprout_error* error);
/* In bytes; 0 if there is no such page. */
SPROUT_API uint64_t sprout_texture_page_size(const sprout_texture* texture, sprout_page page);

/* Asks for a page until the commit after next. With `download` at 0, it is loaded only if it is installed. */
SPROUT_API void sprout_texture_want(sprout_texture* texture, sprout_page page, int16_t precedence, int download);
/* Loads what was wanted since the last commit, as far as the slots go, and cancels the rest. Pages that are no longer
 * wanted stay until their slot is needed. `seconds` is the time since the last commit. */
SPROUT_API void sprout_atlas_commit(sprout_atlas* atlas, double seconds);

#define SPROUT_NO_SLOT 0xFFFFu

typedef struct sprout_page_entry {
  uint16_t slot; /* SPROUT_NO_SLOT if not even the coarsest page is here */
  uint16_t level;
} sprout_page_entry;

/* For each page of level 0, row by row, the finest resident page that covers it. NULL until the table is loaded. */
SPROUT_API const sprout_page_entry* sprout_texture_indirection(const sprout_texture* texture);
/* This page if it is resident, or else the nearest coarser one that covers it. */
SPROUT_API sprout_page_entry sprout_texture_lookup(const sprout_texture* texture, sprout_page page);

/* Writes a paged texture to `path`, a file on disk. `page` gives each page's bytes, valid until its next call. A side
 * has at most 1,024 pages. This is for your build tools, and may be called from any thread. */
typedef const void* (*sprout_page_source)(void* user, sprout_page page, size_t* size);
SPROUT_API sprout_status sprout_texture_write(const char* path, uint32_t columns, uint32_t rows,
                                              sprout_page_source page, void* user, sprout_error* error);

#ifdef __cplusplus
}
#endif

#endif
