/* Which cold pages to hand back, and which to fetch. Only the pager's thread calls these. */
#ifndef MPD_ALLOCATOR_PAGES_H
#define MPD_ALLOCATOR_PAGES_H

#include <stdbool.h>

/* One interval's work. Returns whether any page is out of memory. */
bool mpd_pages_hand_back(void);

/* Fetches the pages ahead of each scan in order. Returns whether there was one. */
bool mpd_pages_read_ahead(void);

/* Starts afresh: what a parent used says nothing about its child. */
void mpd_pages_forget(void);

#endif
