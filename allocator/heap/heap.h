/* The private heap of cold blocks. It keeps its records in ordinary memory, so that freeing a block
 * never touches the block's page. It calls no malloc, and changes no errno. */
#ifndef MPD_ALLOCATOR_HEAP_H
#define MPD_ALLOCATOR_HEAP_H

#include "allocator/lock.h"

#include <stddef.h>

/* Guards the heap and its region. The functions below take it. */
extern mpd_lock mpd_heap_lock;

/* NULL if the block has to come from ordinary memory. An alignment of 0 is the default. */
void *mpd_heap_allocate(size_t size, size_t alignment);

/* For a block that mpd_region_holds. Both abort if it is not in use. */
void mpd_heap_free(void *block);
size_t mpd_heap_size_of(const void *block);

/* The start and size of the block in use that holds this address. Needs the heap's lock. */
char *mpd_heap_block_around(const void *address, size_t *size);

#endif
