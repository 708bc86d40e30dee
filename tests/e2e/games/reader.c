/* A game for the tests, which prints what it reads as "LEVEL SIZE CRC32 PATH".
 *
 *   reader read PATH...   waits for each file
 *   reader walk           the same for every file
 *   reader stream PATH    takes the best level that is here, and the real file when it is told of it
 *   reader obey           takes the commands of obey.c on standard input, and "read PATH"
 */
#include <sprout/sprout.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "obey.h"
#include "pump.h"

static sprout_game* game;
static sprout_error error;

static void check(sprout_status status) {
  if (status == SPROUT_OK) return;
  fprintf(stderr, "reader: %s\n", error.message);
  exit(100 + (int)status);
}

static uint32_t crc32(uint32_t crc, const unsigned char* bytes, size_t size) {
  static uint32_t table[256];
  for (uint32_t i = table[255] == 0 ? 0 : 256; i < 256; ++i) {
    table[i] = i;
    for (int bit = 0; bit < 8; ++bit) table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xEDB88320 : 0);
  }
  crc = ~crc;
  for (size_t i = 0; i < size; ++i) crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 255];
  return ~crc;
}

/* Closes the file. */
static void report(sprout_file* file, const char* path) {
  static unsigned char buffer[1 << 20];
  sprout_info info;
  uint32_t crc = 0;
  size_t count = 0;
  sprout_file_info(file, &info);
  for (uint64_t offset = 0; offset < info.size; offset += count) {
    check(sprout_read(file, offset, buffer, sizeof buffer, NULL, &count, &error));
    crc = crc32(crc, buffer, count);
  }
  sprout_close(file);
  printf("%u %llu %lu %s\n", (unsigned)info.level, (unsigned long long)info.size, (unsigned long)crc, path);
  fflush(stdout);
}

static void read_file(const char* path) {
  sprout_file* file = NULL;
  check(sprout_open(game, path, NULL, &file, &error));
  report(file, path);
}

static void walk(void* folder, const char* name, const sprout_info* info) {
  char path[4096];
  snprintf(path, sizeof path, "%s%s%s", (const char*)folder, name, info->is_folder ? "/" : "");
  if (info->is_folder) {
    check(sprout_list(game, path, NULL, walk, path, &error));
  } else {
    read_file(path);
  }
}

static void stream(const char* path) {
  sprout_file* file = NULL;
  sprout_event event;
  check(pump_open(game, &error));
  check(sprout_open_best(game, path, NULL, 7, &file, &error));
  report(file, path);
  pump_next(game, &event);
  error = event.error;
  check(event.error.status);
  printf("event %u\n", (unsigned)event.cookie);
  const sprout_wait at_once = {0, NULL};
  check(sprout_open_best(game, path, &at_once, 0, &file, &error));
  report(file, path);
}

int main(int argc, char** argv) {
  const char* action = argc > 1 ? argv[1] : "walk";
  char root[] = "";
  check(sprout_attach(NULL, &game, &error));
  printf("%d-bit\n", (int)sizeof(void*) * 8);
  fflush(stdout);
  if (strcmp(action, "walk") == 0) check(sprout_list(game, root, NULL, walk, root, &error));
  if (strcmp(action, "stream") == 0) stream(argv[2]);
  if (strcmp(action, "obey") == 0) obey(game, read_file);
  for (int i = 2; i < argc && strcmp(action, "read") == 0; ++i) read_file(argv[i]);
  sprout_detach(game);
  return 0;
}
