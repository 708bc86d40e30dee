/* Plays each part in the start-up chain, as its first argument says:
 *   say HEX CODE     writes those bytes, which keeps a ticket out of arguments and files, and exits with CODE
 *   long SIZE        answers with a ticket of that size
 *   crash HEX        writes those bytes and crashes
 *   mark FILE CODE   adds a line to FILE and exits with CODE
 *   game             takes the login twice, reports both, and waits for its input to end */
#include <sprout/sprout.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void say(const char* hex) {
  for (; *hex != '\0'; hex += 2) {
    const char pair[] = {hex[0], hex[1], '\0'};
    putchar((int)strtol(pair, NULL, 16));
  }
  fflush(stdout);
}

static void take(void) {
  static sprout_login login;
  const sprout_status status = sprout_take_login(&login, NULL);
  printf("%d|%s|%s|%s|%s|%u\n", status, login.ticket, login.server_id, login.server_name, login.host, login.port);
  fflush(stdout);
  sprout_wipe_login(&login);
}

static int mark(const char* path) {
  FILE* file = fopen(path, "ab");
  return file != NULL && fputs("ran\n", file) >= 0 && fclose(file) == 0;
}

int main(int argc, char** argv) {
  const char* part = argc > 1 ? argv[1] : "";
  if (strcmp(part, "say") == 0) {
    say(argv[2]);
  } else if (strcmp(part, "long") == 0) {
    fputs("ticket ", stdout);
    for (long left = strtol(argv[2], NULL, 10); left > 0; --left) putchar('x');
  } else if (strcmp(part, "crash") == 0) {
    say(argv[2]);
#ifdef _WIN32
    return (int)0xC0000005; /* what the launcher sees of a real one, which would wait at Wine's debugger */
#else
    abort();
#endif
  } else if (strcmp(part, "mark") == 0) {
    if (!mark(argv[2])) return 99;
  } else {
    take();
    take();
    while (getchar() != EOF) {
    }
  }
  return argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0;
}
