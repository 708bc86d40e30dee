/* A game's files as SDL_RWops, for SDL2 and the libraries that load through it. Link Sprout::sdl2, or compile sdl2.c.
 */
#ifndef SPROUT_SDL2_H
#define SPROUT_SDL2_H

#include <SDL_rwops.h>
#include <sprout/sprout.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both give a read-only stream, or NULL. Its reads wait as `wait` says, which is copied and may be NULL. A failure's
 * cause is in SDL_GetError. Close the stream before sprout_detach. */
SDL_RWops* sprout_rwops_open(sprout_game* game, const char* path, const sprout_wait* wait);
/* Takes over the file, such as a stand-in from sprout_open_best, even if it fails. */
SDL_RWops* sprout_rwops_from_file(sprout_file* file, const sprout_wait* wait);

#ifdef __cplusplus
}
#endif

#endif
