/* The files that hold cold blocks. */
#ifndef MPD_ALLOCATOR_BACKING_H
#define MPD_ALLOCATOR_BACKING_H

#include <stdbool.h>
#include <stddef.h>

/* Whether files there would only move memory from one count to another, as on tmpfs. */
bool mpd_backing_is_memory(const char *directory);

/* Maps a new file without a name, at `wanted` if that is free. Its space on the disk is set aside,
 * so that writing to it cannot fail. MAP_FAILED, with errno set, if that cannot be had. No
 * descriptor stays open, so the program may close them all. Call it undisturbed (lock.h). */
void *mpd_backing_map(const char *directory, void *wanted, size_t size);

#endif
