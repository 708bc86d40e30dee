/* fetch-path PATH: fetches a file or folder of the running game, and prints where it now lies.
 *
 * For an engine whose scripts can start a program but cannot call C. The path is percent-encoded, since Godot 3 reads a
 * program's output as Latin-1.
 */
#include <sprout/sprout.h>
#include <stdio.h>

int main(int argc, char** argv) {
  sprout_game* game = NULL;
  sprout_event event = {.error = {SPROUT_INVALID, "usage: fetch-path PATH"}};
  if (argc == 2 && sprout_attach(NULL, &game, &event.error) == SPROUT_OK &&
      sprout_fetch_path(game, argv[1], SPROUT_HIGH, 1, &event.error) == SPROUT_OK) {
    sprout_next_event(game, SPROUT_FOREVER, &event);
  }
  for (const char* next = event.path != NULL ? event.path : event.error.message; *next != '\0'; ++next)
    printf("%%%02X", (unsigned char)*next);
  sprout_detach(game);
  return (int)event.error.status;
}
