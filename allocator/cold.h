/* Cold blocks, as MPDATA_ALLOC asks for them. */
#ifndef MPD_ALLOCATOR_COLD_H
#define MPD_ALLOCATOR_COLD_H

#include <stddef.h>

/* Call once, at start-up, after the program's malloc has started. */
void mpd_cold_start(void);

/* NULL if the block has to come from ordinary memory. errno stays. */
void *mpd_cold_allocate(size_t size, size_t alignment);

#endif
