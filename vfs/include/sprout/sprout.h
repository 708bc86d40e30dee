/* libsprout: a game's files, whether they are installed yet or not.
 *
 * Attach to the game's folder, then stat, list, open and read. Bytes that are here are read straight from mapped
 * files, with no lock and no call to another process. For bytes that are not, each call lets you choose:
 *
 *   wait for them       pass NULL as `wait`, or a sprout_wait with a timeout and a way to cancel
 *   fail at once        pass a sprout_wait whose timeout is 0, and get SPROUT_ABSENT
 *   take a stand-in     sprout_open_best gives the best level that is here, and an event when the real file is
 *
 * The same code runs on an unpublished build, where every file is simply here.
 *
 * Paths are UTF-8, relative to the game's folder, with '/' between names. Links are followed.
 * Every function may be called from any thread, on the same objects too, except that an object must not be in use
 * while it is being closed. `error` may always be NULL; it is written only on failure.
 */
#ifndef SPROUT_SPROUT_H
#define SPROUT_SPROUT_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32)
#define SPROUT_API
#else
#define SPROUT_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sprout_status {
  SPROUT_OK = 0,
  SPROUT_INVALID = 1,   /* a wrong argument, such as a folder where a file is needed */
  SPROUT_NOT_FOUND = 2, /* the release has no such path */
  SPROUT_IO = 3,
  SPROUT_NO_SPACE = 4,
  SPROUT_CORRUPT = 5,   /* the server keeps sending damaged bytes */
  SPROUT_UNTRUSTED = 6, /* a signature or certificate was refused */
  SPROUT_NETWORK = 7,   /* several attempts failed; a later call tries again */
  SPROUT_TIMEOUT = 8,
  SPROUT_CANCELLED = 9,
  SPROUT_VERSION = 10, /* the install or sproutd is newer than this library */
  SPROUT_BUSY = 11,
  SPROUT_ABSENT = 12 /* not downloaded yet, and the call was told not to wait */
} sprout_status;

typedef struct sprout_error {
  sprout_status status;
  char message[508]; /* the cause, in English */
} sprout_error;

typedef struct sprout_game sprout_game;
typedef struct sprout_file sprout_file;

/* ---- Attaching ---- */

/* `folder` is an install or an unpublished build. NULL means the one that `sprout play` started this game in, or else
 * the folder of this program. The game keeps the release that it attached to, whatever updates arrive. */
SPROUT_API sprout_status sprout_attach(const char* folder, sprout_game** game, sprout_error* error);
/* Close files and release views first. Open prefetches are dropped. */
SPROUT_API void sprout_detach(sprout_game* game);

/* ---- Overlays ---- */

/* Lays a folder of loose files, such as a mod, over the game's: its files hide those of the same path, and its folders
 * are merged. A later overlay lies over an earlier one, and adding one again moves it to the top. No path or link leads
 * out of the folder. Files that are open stay as they are. */
SPROUT_API sprout_status sprout_add_overlay(sprout_game* game, const char* folder, sprout_error* error);
SPROUT_API sprout_status sprout_remove_overlay(sprout_game* game, const char* folder, sprout_error* error);

/* ---- Login ---- */

#define SPROUT_MAX_TICKET 16000

/* Each text ends with a NUL. */
typedef struct sprout_login {
  char ticket[SPROUT_MAX_TICKET + 4]; /* empty if the game has no login program */
  char server_id[256];                /* these are empty, and the port is 0, if the channel lists no servers */
  char server_name[256];
  char host[256]; /* a name, or an IP address without brackets */
  uint32_t port;
} sprout_login;

/* Takes the ticket and the chosen server from the `sprout play` that started this game, directly or through a wrapper,
 * and wipes them there. A second call, or one in a game that was started otherwise, gives SPROUT_NOT_FOUND. It needs no
 * sprout_attach. */
SPROUT_API sprout_status sprout_take_login(sprout_login* login, sprout_error* error);
/* Zeroes your copy, in a way that a compiler may not drop. Call it once the ticket has been sent. */
SPROUT_API void sprout_wipe_login(sprout_login* login);

/* ---- Waiting ---- */

typedef struct sprout_cancel sprout_cancel;
SPROUT_API sprout_cancel* sprout_cancel_create(void);
/* Ends every wait that uses it, now and later, with SPROUT_CANCELLED. */
SPROUT_API void sprout_cancel_trigger(sprout_cancel* cancel);
SPROUT_API void sprout_cancel_destroy(sprout_cancel* cancel);

#define SPROUT_FOREVER (-1)

typedef struct sprout_wait {
  int32_t timeout_ms;    /* 0: fail at once with SPROUT_ABSENT; SPROUT_FOREVER: while the download makes progress */
  sprout_cancel* cancel; /* may be NULL */
} sprout_wait;

/* ---- Names ---- */

typedef struct sprout_info {
  uint64_t size;
  uint32_t is_folder;
  uint32_t mode;        /* POSIX permission bits */
  uint32_t level;       /* of an open file: 0 is the real file, and higher is a coarser stand-in */
  uint32_t level_count; /* 1 for a file with no stand-in */
} sprout_info;

/* These download no file, but in a very large game they may wait for a page of the list of files. */
SPROUT_API sprout_status sprout_stat(sprout_game* game, const char* path, const sprout_wait* wait, sprout_info* info,
                                     sprout_error* error);
/* Calls `visit` for each name in the folder; "" is the root. Links that lead nowhere are left out. */
typedef void (*sprout_visit)(void* user, const char* name, const sprout_info* info);
SPROUT_API sprout_status sprout_list(sprout_game* game, const char* folder, const sprout_wait* wait, sprout_visit visit,
                                     void* user, sprout_error* error);

/* ---- Reading ---- */

/* Opens the real file. Nothing is downloaded until it is read. */
SPROUT_API sprout_status sprout_open(sprout_game* game, const char* path, const sprout_wait* wait, sprout_file** file,
                                     sprout_error* error);
/* Opens the finest level that is wholly here, so its reads do not wait. If none is, it waits for the coarsest as `wait`
 * allows. An open file never changes level. Unless it gives the real file, that is asked for, and an event with
 * `cookie` follows when the next finer level is here; open the path again then. The same holds after SPROUT_ABSENT.
 * What the file needs is asked for too. The files of a group get the same level, until one of them is opened again. */
SPROUT_API sprout_status sprout_open_best(sprout_game* game, const char* path, const sprout_wait* wait, uint64_t cookie,
                                          sprout_file** file, sprout_error* error);
SPROUT_API void sprout_close(sprout_file* file);
SPROUT_API void sprout_file_info(const sprout_file* file, sprout_info* info);

/* Reads `size` bytes, or up to the end of the file, and sets `*count`. On failure `*count` is 0. */
SPROUT_API sprout_status sprout_read(sprout_file* file, uint64_t offset, void* buffer, size_t size,
                                     const sprout_wait* wait, size_t* count, sprout_error* error);

typedef struct sprout_view {
  const void* data; /* not aligned */
  size_t size;
  void* owner;
} sprout_view;

/* The same bytes, valid until released, even after the file is closed. There is no copy when they lie in one chunk that
 * is stored decoded, as files of up to 16 KB and the pieces of already compressed files are. */
SPROUT_API sprout_status sprout_view_acquire(sprout_file* file, uint64_t offset, size_t size, const sprout_wait* wait,
                                             sprout_view* view, sprout_error* error);
SPROUT_API void sprout_view_release(sprout_view* view);

/* ---- Asking ahead ---- */

typedef enum sprout_priority { SPROUT_HIGH = 1, SPROUT_NORMAL = 2, SPROUT_LOW = 3 } sprout_priority;

/* Each returns at once, and one event with `cookie` follows, unless the cookie is 0. Prefetches go after blocked reads
 * and before background fill: by priority, and newest first within one. */
/* A file, or all below a folder. */
SPROUT_API sprout_status sprout_prefetch(sprout_game* game, const char* path, sprout_priority priority, uint64_t cookie,
                                         sprout_error* error);
/* Every file that sprout.toml gives this tag. */
SPROUT_API sprout_status sprout_prefetch_tag(sprout_game* game, const char* tag, sprout_priority priority,
                                             uint64_t cookie, sprout_error* error);
SPROUT_API sprout_status sprout_prefetch_range(sprout_file* file, uint64_t offset, uint64_t size,
                                               sprout_priority priority, uint64_t cookie, sprout_error* error);

/* For engines that want a path. Each is a prefetch that also makes real files, and its event has their `path`, so the
 * cookie may not be 0. The files are whole, are those of this game's release, and stay until it detaches. Only read
 * them, and ask again in each run, as the path changes with the release. */
/* A file, or a folder with all below it. An overlay's file is given only if it is asked for by its own path. */
SPROUT_API sprout_status sprout_fetch_path(sprout_game* game, const char* path, sprout_priority priority,
                                           uint64_t cookie, sprout_error* error);
/* Every file with this tag. The event's path is a folder in which they lie as in the build. */
SPROUT_API sprout_status sprout_fetch_tag_path(sprout_game* game, const char* tag, sprout_priority priority,
                                               uint64_t cookie, sprout_error* error);

typedef struct sprout_event {
  uint64_t cookie;
  const char* path;   /* absolute, and valid until sprout_detach, if a real path was asked for and made; else NULL */
  sprout_error error; /* its status is SPROUT_OK when the bytes are here */
} sprout_event;

/* Takes the oldest event, waiting up to `timeout_ms` for one. Returns 0 if there is none. */
SPROUT_API int sprout_next_event(sprout_game* game, int32_t timeout_ms, sprout_event* event);
/* `notify` is called, on any thread, after each event is queued. It should only wake the thread that takes them. Once
 * this returns, the previous one is not called again. NULL turns it off. */
SPROUT_API void sprout_set_notify(sprout_game* game, void (*notify)(void* user), void* user);
/* Windows only: the same, by posting `message` to `window`, an HWND. At each such message, take events until
 * sprout_next_event returns 0. It takes the place of `notify`; NULL turns it off. */
SPROUT_API sprout_status sprout_notify_window(sprout_game* game, void* window, uint32_t message, sprout_error* error);

/* ---- Sharing the line ---- */

/* While a game runs, all downloads but blocked reads give way when they begin to delay the line. sproutd measures that
 * by itself, so these are optional. Both only write to shared memory, and are cheap enough for every frame. */
/* The round trip to your server, each time that you measure it. Downloads also give way when it rises. */
SPROUT_API void sprout_report_ping(sprout_game* game, uint32_t milliseconds);
/* Not 0 while delay does not matter, as in a menu or on a loading screen. Downloads then take the whole line. */
SPROUT_API void sprout_set_idle(sprout_game* game, int idle);

/* ---- Queries, which never wait for the network ---- */

/* How many bytes of the real file are here. */
SPROUT_API sprout_status sprout_residency(sprout_game* game, const char* path, uint64_t* present, uint64_t* size,
                                          sprout_error* error);

typedef struct sprout_progress {
  uint64_t install_size;    /* of all that background fill fetches; 0 until sproutd has counted it */
  uint64_t install_present; /* how much of that is here */
  uint64_t queued;          /* bytes that are asked for and still to download */
  uint64_t downloaded;      /* since sproutd started */
  uint64_t rate;            /* bytes a second, when last measured */
  uint64_t offline;         /* not 0 if the last attempt failed */
} sprout_progress;

/* Cheap enough for every frame. */
SPROUT_API sprout_status sprout_get_progress(sprout_game* game, sprout_progress* progress, sprout_error* error);

#define SPROUT_COARSEST 0xFFFFFFFFu

/* Some files, and how much of each makes it playable. With `level`, `offset` and `size` at 0, that is all of it. */
typedef struct sprout_need {
  const char* path; /* a file, or all below a folder; NULL is the root */
  const char* tag;  /* only the files with this tag; NULL for any */
  uint32_t level;   /* this stand-in or a finer one will do; a file with fewer levels needs its coarsest */
  uint64_t offset;  /* only these bytes of that level */
  uint64_t size;    /* 0: to its end */
} sprout_need;

typedef enum sprout_outlook {
  SPROUT_KNOWN = 0,
  SPROUT_COUNTING = 1, /* there is no answer yet; ask again in a later frame */
  SPROUT_NO_RATE = 2,  /* too little was downloaded to tell the line's speed */
  SPROUT_OFFLINE = 3   /* the last attempt to download failed */
} sprout_outlook;

/* Seconds are 0 only when the bytes are here, and -1 when they cannot be known, for which `outlook` says why. */
typedef struct sprout_forecast {
  sprout_outlook outlook;
  double playable_seconds;
  double complete_seconds; /* until all of every real file is here as well */
  uint64_t playable_bytes; /* still to download, as sent; these are 0 until they are counted */
  uint64_t complete_bytes;
  uint64_t ahead_bytes; /* of other downloads, which go before the last playable byte */
  uint64_t rate;        /* bytes a second */
} sprout_forecast;

/* How long the needs take if they are asked for now at `priority`, or were already. It downloads none of them.
 * sproutd does the counting, so the first call for some needs gives SPROUT_COUNTING, and later calls with the same
 * needs give its latest answer, which is renewed a few times a second. Cheap enough for every frame. A path or tag that
 * does not exist gives SPROUT_NOT_FOUND once that is known. */
SPROUT_API sprout_status sprout_get_forecast(sprout_game* game, const sprout_need* needs, size_t count,
                                             sprout_priority priority, sprout_forecast* forecast, sprout_error* error);

typedef enum sprout_update { SPROUT_UP_TO_DATE, SPROUT_UPDATE_AVAILABLE, SPROUT_UPDATE_REQUIRED } sprout_update;

typedef struct sprout_release {
  char name[256];
  char version[104]; /* empty in an unpublished build */
  char update_version[104];
  sprout_update update;
} sprout_release;

/* The release that this game reads, and what sproutd last learnt from the channel. It reads a small file. */
SPROUT_API sprout_status sprout_get_release(sprout_game* game, sprout_release* release, sprout_error* error);

#ifdef __cplusplus
}
#endif

#endif
