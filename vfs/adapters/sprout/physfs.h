/* A game's files as an archive in PhysicsFS 3. Link Sprout::physfs, or compile physfs.c. */
#ifndef SPROUT_PHYSFS_H
#define SPROUT_PHYSFS_H

#include <physfs.h>
#include <sprout/sprout.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As PHYSFS_mount, after PHYSFS_init: returns 0 on failure. `name` is any name that is not mounted yet; give it to
 * PHYSFS_unmount, or call PHYSFS_deinit, before sprout_detach. Calls wait as `wait` says, which is copied and may be
 * NULL; one that runs out of time fails with PHYSFS_ERR_BUSY. */
int sprout_physfs_mount(sprout_game* game, const sprout_wait* wait, const char* name, const char* mount_point,
                        int append);

#ifdef __cplusplus
}
#endif

#endif
