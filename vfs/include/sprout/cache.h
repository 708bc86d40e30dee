/* One memory cache for a game's resources, with a policy for each type. Part of the optional library sprout-world.
 *
 * It holds your objects by type and key, and destroys those used least recently when a limit is passed. Each call takes
 * constant time for each object that it touches. Use it from its loader's thread.
 */
#ifndef SPROUT_CACHE_H
#define SPROUT_CACHE_H

#include <sprout/loader.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sprout_cache sprout_cache;

/* `max_bytes` is for all types together, and 0 is no limit. `loader` may be NULL if you only put objects yourself. */
SPROUT_API sprout_status sprout_cache_create(sprout_loader* loader, uint64_t max_bytes, sprout_cache** cache,
                                             sprout_error* error);
/* Destroys every object. Call it before the loader is destroyed. */
SPROUT_API void sprout_cache_destroy(sprout_cache* cache);

/* A limit of 0 is no limit. The callbacks must not call the cache. */
typedef struct sprout_cache_policy {
  uint64_t max_bytes;
  uint32_t max_count;
  uint32_t idle_ms;           /* an object that is unused for so long is destroyed */
  uint32_t pinned;            /* not 0: the type's objects are never evicted */
  const char* const* preload; /* paths, ending with NULL, that are loaded now and never evicted */
  /* Turns a loaded file into an object, or NULL if it cannot. `*bytes` starts as the file's size. */
  void* (*make)(void* user, const char* path, sprout_loaded* loaded, uint64_t* bytes);
  void (*destroy)(void* user, void* object);
  void* user;
} sprout_cache_policy;

/* Once for each type, before it is used. */
SPROUT_API sprout_status sprout_cache_set_policy(sprout_cache* cache, uint32_t type, const sprout_cache_policy* policy,
                                                 sprout_error* error);

/* The object, or NULL. It stays valid until the next sprout_cache_tick, the only call that destroys any.
 * On a miss, if the type has `make`, the key is loaded as a path: a stand-in first, then the real file in its place. */
SPROUT_API void* sprout_cache_get(sprout_cache* cache, uint32_t type, const char* key);
/* Takes the object, in place of any that the key had. On failure it is still yours. */
SPROUT_API sprout_status sprout_cache_put(sprout_cache* cache, uint32_t type, const char* key, void* object,
                                          uint64_t bytes, sprout_error* error);
/* A key is not evicted until it is unpinned as often as it was pinned. Pinning loads it, as a miss does. */
SPROUT_API void sprout_cache_pin(sprout_cache* cache, uint32_t type, const char* key);
SPROUT_API void sprout_cache_unpin(sprout_cache* cache, uint32_t type, const char* key);
/* Call it once a frame, with the time since the last. It enforces the limits. */
SPROUT_API void sprout_cache_tick(sprout_cache* cache, double seconds);

typedef struct sprout_cache_counters {
  uint64_t bytes;
  uint64_t count;
  uint64_t hits;
  uint64_t misses;
  uint64_t evictions;
  uint64_t failures; /* of loads; the key is tried again at a miss two seconds later */
} sprout_cache_counters;

#define SPROUT_ALL_TYPES 0xFFFFFFFFu
SPROUT_API void sprout_cache_get_counters(const sprout_cache* cache, uint32_t type, sprout_cache_counters* counters);

#ifdef __cplusplus
}
#endif

#endif
