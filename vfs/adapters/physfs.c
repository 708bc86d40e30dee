#include <sprout/physfs.h>
#include <stdlib.h>
#include <string.h>

/* An open file; or, with no file, the handle that stands for the whole game while it is mounted. */
typedef struct stream {
  PHYSFS_Io io;
  sprout_game* game;
  sprout_wait wait;
  sprout_file* file;
  uint64_t size;
  uint64_t position;
  char path[];
} stream;

static PHYSFS_Io* open_stream(sprout_game* game, sprout_wait wait, const char* path);

static int refuse(PHYSFS_ErrorCode code) {
  PHYSFS_setErrorCode(code);
  return 0;
}

static int succeeded(sprout_status status) {
  switch (status) {
    case SPROUT_OK:
      return 1;
    case SPROUT_NOT_FOUND:
      return refuse(PHYSFS_ERR_NOT_FOUND);
    case SPROUT_INVALID:
      return refuse(PHYSFS_ERR_NOT_A_FILE);
    case SPROUT_NO_SPACE:
      return refuse(PHYSFS_ERR_NO_SPACE);
    case SPROUT_CORRUPT:
      return refuse(PHYSFS_ERR_CORRUPT);
    case SPROUT_ABSENT:
    case SPROUT_TIMEOUT:
    case SPROUT_BUSY:
      return refuse(PHYSFS_ERR_BUSY);
    default:
      return refuse(PHYSFS_ERR_IO);
  }
}

static PHYSFS_sint64 stream_read(PHYSFS_Io* io, void* buffer, PHYSFS_uint64 size) {
  stream* self = (stream*)io;
  size_t count = 0;
  if (self->file == NULL) return 0;
  if (!succeeded(sprout_read(self->file, self->position, buffer, (size_t)size, &self->wait, &count, NULL))) return -1;
  self->position += count;
  return (PHYSFS_sint64)count;
}

static int stream_seek(PHYSFS_Io* io, PHYSFS_uint64 position) {
  if (position > ((stream*)io)->size) return refuse(PHYSFS_ERR_PAST_EOF);
  ((stream*)io)->position = position;
  return 1;
}

static PHYSFS_sint64 stream_tell(PHYSFS_Io* io) { return (PHYSFS_sint64)((stream*)io)->position; }
static PHYSFS_sint64 stream_length(PHYSFS_Io* io) { return (PHYSFS_sint64)((stream*)io)->size; }
static int stream_flush(PHYSFS_Io* io) { return io != NULL; }

static PHYSFS_Io* stream_duplicate(PHYSFS_Io* io) {
  const stream* self = (stream*)io;
  return open_stream(self->game, self->wait, self->file != NULL ? self->path : NULL);
}

static void stream_destroy(PHYSFS_Io* io) {
  sprout_close(((stream*)io)->file);
  free(io);
}

static PHYSFS_Io* open_stream(sprout_game* game, sprout_wait wait, const char* path) {
  const size_t path_size = path != NULL ? strlen(path) + 1 : 0;
  stream* self = (stream*)calloc(1, sizeof *self + path_size);
  if (self == NULL) {
    refuse(PHYSFS_ERR_OUT_OF_MEMORY);
    return NULL;
  }
  self->io = (PHYSFS_Io){.read = stream_read,
                         .seek = stream_seek,
                         .tell = stream_tell,
                         .length = stream_length,
                         .duplicate = stream_duplicate,
                         .flush = stream_flush,
                         .destroy = stream_destroy};
  self->game = game;
  self->wait = wait;
  if (path == NULL) return &self->io;
  if (!succeeded(sprout_open(game, path, &wait, &self->file, NULL))) {
    free(self);
    return NULL;
  }
  sprout_info info;
  sprout_file_info(self->file, &info);
  self->size = info.size;
  memcpy(self->path, path, path_size);
  return &self->io;
}

/* It is known by its functions, not by its bytes, which any file could imitate. */
static void* open_archive(PHYSFS_Io* io, const char* name, int for_writing, int* claimed) {
  (void)name;
  if (for_writing || io->read != stream_read || ((stream*)io)->file != NULL) {
    refuse(PHYSFS_ERR_UNSUPPORTED);
    return NULL;
  }
  *claimed = 1;
  return io;
}

typedef struct listing {
  PHYSFS_EnumerateCallback callback;
  const char* folder;
  void* user;
  PHYSFS_EnumerateCallbackResult result;
} listing;

static void list_name(void* user, const char* name, const sprout_info* info) {
  listing* self = (listing*)user;
  (void)info;
  if (self->result == PHYSFS_ENUM_OK) self->result = self->callback(self->user, self->folder, name);
}

static PHYSFS_EnumerateCallbackResult enumerate(void* archive, const char* path, PHYSFS_EnumerateCallback callback,
                                                const char* folder, void* user) {
  const stream* root = (stream*)archive;
  listing names = {callback, folder, user, PHYSFS_ENUM_OK};
  const sprout_status status = sprout_list(root->game, path, &root->wait, list_name, &names, NULL);
  /* Another archive may have a folder of this name. */
  if (status != SPROUT_NOT_FOUND && status != SPROUT_INVALID && !succeeded(status)) return PHYSFS_ENUM_ERROR;
  if (names.result == PHYSFS_ENUM_ERROR) refuse(PHYSFS_ERR_APP_CALLBACK);
  return names.result;
}

static PHYSFS_Io* open_to_read(void* archive, const char* path) {
  return open_stream(((stream*)archive)->game, ((stream*)archive)->wait, path);
}

static int refuse_change(void* archive, const char* path) {
  (void)archive, (void)path;
  return refuse(PHYSFS_ERR_READ_ONLY);
}

static PHYSFS_Io* open_to_write(void* archive, const char* path) {
  refuse_change(archive, path);
  return NULL;
}

static int stat_path(void* archive, const char* path, PHYSFS_Stat* stat) {
  const stream* root = (stream*)archive;
  sprout_info info;
  if (!succeeded(sprout_stat(root->game, path, &root->wait, &info, NULL))) return 0;
  *stat = (PHYSFS_Stat){.filesize = (PHYSFS_sint64)info.size,
                        .modtime = -1,
                        .createtime = -1,
                        .accesstime = -1,
                        .filetype = info.is_folder ? PHYSFS_FILETYPE_DIRECTORY : PHYSFS_FILETYPE_REGULAR,
                        .readonly = 1};
  return 1;
}

static void close_archive(void* archive) { stream_destroy((PHYSFS_Io*)archive); }

int sprout_physfs_mount(sprout_game* game, const sprout_wait* wait, const char* name, const char* mount_point,
                        int append) {
  static const PHYSFS_Archiver archiver = {
      .info = {.extension = "sprout", .description = "A game streamed by Sprout", .author = "Sprout", .url = ""},
      .openArchive = open_archive,
      .enumerate = enumerate,
      .openRead = open_to_read,
      .openWrite = open_to_write,
      .openAppend = open_to_write,
      .remove = refuse_change,
      .mkdir = refuse_change,
      .stat = stat_path,
      .closeArchive = close_archive};
  if (!PHYSFS_isInit()) return refuse(PHYSFS_ERR_NOT_INITIALIZED);
  if (game == NULL || name == NULL) return refuse(PHYSFS_ERR_INVALID_ARGUMENT);
  /* PhysicsFS would report success, and keep what it has. */
  if (PHYSFS_getMountPoint(name) != NULL) return refuse(PHYSFS_ERR_DUPLICATE);
  PHYSFS_registerArchiver(&archiver); /* which fails if it is there already */
  PHYSFS_getLastErrorCode();
  PHYSFS_Io* root = open_stream(game, wait != NULL ? *wait : (sprout_wait){SPROUT_FOREVER, NULL}, NULL);
  if (root == NULL) return 0;
  if (PHYSFS_mountIo(root, name, mount_point, append)) return 1;
  stream_destroy(root);
  return 0;
}
