/* Cold blocks: a jemalloc arena of their own, in the cold region. */
#ifndef MPD_ALLOCATOR_COLD_HEAP_H
#define MPD_ALLOCATOR_COLD_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* Registers the fork handlers. The earlier, the later they run before a fork, as they should. */
void mpd_cold_heap_watch_forks(void);

/* Around the next two functions. False, and nothing to leave, while another thread forks. */
bool mpd_cold_heap_enter(void);
void mpd_cold_heap_leave(void);

/* Call once. Gives the addresses that cold blocks will have; NULL if there can be none. */
void *mpd_cold_heap_start(size_t *size);

/* NULL if the block has to come from ordinary memory. An alignment of 0 is the default. */
void *mpd_cold_heap_allocate(size_t size, size_t alignment);
__attribute__((nothrow)) void mpd_cold_heap_free(void *block);

#endif
