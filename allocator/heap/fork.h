/* Keeps the cold heap whole across fork, and a child's blocks apart from its parent's. */
#ifndef MPD_ALLOCATOR_FORK_H
#define MPD_ALLOCATOR_FORK_H

#include <stdbool.h>

/* Registers the handlers, once, and says whether they are in place. They should be the process's
 * first: then all others run while the heap is unlocked and the child has its own blocks. */
bool mpd_fork_watch(void);

/* Call once, before the first file is mapped. */
void mpd_fork_expect_files(void);

/* True in a child of _Fork or clone, whose files are still its parent's. */
bool mpd_fork_was_missed(void);

#endif
