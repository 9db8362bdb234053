/* The thread that hands cold pages back to the kernel, for `interval`. */
#ifndef MPD_ALLOCATOR_PAGER_H
#define MPD_ALLOCATOR_PAGER_H

/* Calls `work` at each interval, unless this process does so already. */
void mpd_pager_start(double seconds, void (*work)(void));

/* A forked child has no such thread. */
void mpd_pager_forget(void);

#endif
