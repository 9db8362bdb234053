/* The addresses that cold blocks have, and the memory or files behind them. Any thread may call
 * these, but for the first. */
#ifndef MPD_ALLOCATOR_REGION_H
#define MPD_ALLOCATOR_REGION_H

#include <stdbool.h>
#include <stddef.h>

/* Reserves the addresses; NULL if there are none to be had. `backing` is a directory, or empty. */
void *mpd_region_start(const char *backing, size_t *size);

/* Addresses that were never used; NULL when they have run out. */
void *mpd_region_extend(size_t size, size_t alignment);

/* Puts memory behind whole pages, and takes it away. Their content is undefined. */
bool mpd_region_commit(void *start, size_t size);
void mpd_region_decommit(void *start, size_t size);

/* Has the kernel take the pages out of memory, keeping their content. */
void mpd_region_page_out(void);

/* Around fork. Nothing may be committed from the first call until the fork is done. */
void mpd_region_before_fork(void);
void mpd_region_after_fork_in_child(void);

#endif
