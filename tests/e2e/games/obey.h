#include <sprout/sprout.h>

/* Answers each line of standard input with one of output, until the input ends. */
void obey(sprout_game* game, void (*read_file)(const char* path));
