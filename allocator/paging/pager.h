/* The thread that hands cold pages back to the kernel, for `interval`. */
#ifndef MPD_ALLOCATOR_PAGER_H
#define MPD_ALLOCATOR_PAGER_H

/* Starts the thread, unless this process has one. If that fails, a later call tries again. */
void mpd_pager_start(double seconds);

/* A forked child has lost the thread, and gets a new one. */
void mpd_pager_restart_in_child(void);

#endif
