/* Prints the start of level.txt, once through libsprout and once through each adapter that it is built with. */
#include <sprout/cache.h>
#include <sprout/sprout.h>
#include <stdio.h>

#ifdef WITH_physfs
#include <sprout/physfs.h>
#endif
#ifdef WITH_sdl2
#include <sprout/sdl2.h>
#endif

enum { kLength = 12 };

int main(void) {
  sprout_game* game = NULL;
  sprout_file* file = NULL;
  sprout_cache* cache = NULL;
  sprout_error error;
  char text[kLength];
  size_t count = 0;
  if (sprout_attach(NULL, &game, &error) != SPROUT_OK || sprout_cache_create(NULL, 0, &cache, &error) != SPROUT_OK ||
      sprout_open(game, "level.txt", NULL, &file, &error) != SPROUT_OK ||
      sprout_read(file, 0, text, kLength, NULL, &count, &error) != SPROUT_OK) {
    fprintf(stderr, "game: %s\n", error.message);
    return 1;
  }
  printf("sprout: %.*s\n", (int)count, text);
#ifdef WITH_physfs
  if (!PHYSFS_init(NULL) || !sprout_physfs_mount(game, NULL, "game", "/", 0)) return 1;
  printf("physfs: %.*s\n", (int)PHYSFS_readBytes(PHYSFS_openRead("level.txt"), text, kLength), text);
  PHYSFS_deinit();
#endif
#ifdef WITH_sdl2
  SDL_RWops* stream = sprout_rwops_open(game, "level.txt", NULL);
  printf("sdl2: %.*s\n", (int)SDL_RWread(stream, text, 1, kLength), text);
  SDL_RWclose(stream);
#endif
  sprout_cache_destroy(cache);
  sprout_close(file);
  sprout_detach(game);
  return 0;
}
