#ifndef MPD_ALLOCATOR_HINTED_NEW_H
#define MPD_ALLOCATOR_HINTED_NEW_H

#include <stdbool.h>

/* Starts the library, unless that is done: another constructor may allocate before ours has run.
 * False if this thread is in the middle of it. */
bool mpd_alloc_ensure_started(void);

#endif
