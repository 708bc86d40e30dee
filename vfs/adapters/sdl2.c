#include <SDL_error.h>
#include <sprout/sdl2.h>
#include <stdlib.h>

typedef struct stream {
  sprout_file* file;
  sprout_wait wait;
  Sint64 size;
  Sint64 position;
} stream;

static stream* stream_of(SDL_RWops* ops) { return (stream*)ops->hidden.unknown.data1; }

static Sint64 SDLCALL stream_size(SDL_RWops* ops) { return stream_of(ops)->size; }

static Sint64 SDLCALL stream_seek(SDL_RWops* ops, Sint64 offset, int whence) {
  stream* self = stream_of(ops);
  if (whence != RW_SEEK_SET && whence != RW_SEEK_CUR && whence != RW_SEEK_END) return SDL_InvalidParamError("whence");
  const Sint64 base = whence == RW_SEEK_SET ? 0 : whence == RW_SEEK_CUR ? self->position : self->size;
  if (offset < -base || offset > INT64_MAX - base) return SDL_Error(SDL_EFSEEK);
  self->position = base + offset;
  return self->position;
}

/* Only whole objects are taken, as from SDL's own memory streams. */
static size_t SDLCALL stream_read(SDL_RWops* ops, void* buffer, size_t size, size_t most) {
  stream* self = stream_of(ops);
  if (size == 0 || self->position >= self->size) return 0;
  const Uint64 left = (Uint64)(self->size - self->position) / size;
  const size_t objects = left < most ? (size_t)left : most;
  size_t count = 0;
  sprout_error error;
  if (sprout_read(self->file, (Uint64)self->position, buffer, objects * size, &self->wait, &count, &error) != SPROUT_OK)
    SDL_SetError("%s", error.message);
  self->position += (Sint64)(count - count % size);
  return count / size;
}

static size_t SDLCALL stream_write(SDL_RWops* ops, const void* buffer, size_t size, size_t count) {
  (void)ops, (void)buffer, (void)size, (void)count;
  SDL_SetError("a game's files cannot be written");
  return 0;
}

static int SDLCALL stream_close(SDL_RWops* ops) {
  sprout_close(stream_of(ops)->file);
  free(stream_of(ops));
  SDL_FreeRW(ops);
  return 0;
}

SDL_RWops* sprout_rwops_from_file(sprout_file* file, const sprout_wait* wait) {
  if (file == NULL) {
    SDL_InvalidParamError("file");
    return NULL;
  }
  stream* self = (stream*)malloc(sizeof *self);
  SDL_RWops* ops = self != NULL ? SDL_AllocRW() : NULL;
  if (ops == NULL) {
    free(self);
    sprout_close(file);
    SDL_OutOfMemory();
    return NULL;
  }
  sprout_info info;
  sprout_file_info(file, &info);
  *self = (stream){file, wait != NULL ? *wait : (sprout_wait){SPROUT_FOREVER, NULL}, (Sint64)info.size, 0};
  ops->size = stream_size;
  ops->seek = stream_seek;
  ops->read = stream_read;
  ops->write = stream_write;
  ops->close = stream_close;
  ops->hidden.unknown.data1 = self;
  return ops;
}

SDL_RWops* sprout_rwops_open(sprout_game* game, const char* path, const sprout_wait* wait) {
  sprout_file* file = NULL;
  sprout_error error;
  if (sprout_open(game, path, wait, &file, &error) == SPROUT_OK) return sprout_rwops_from_file(file, wait);
  SDL_SetError("%s", error.message);
  return NULL;
}
