/* What the library says on standard error. */
#ifndef MPD_ALLOCATOR_MESSAGE_H
#define MPD_ALLOCATOR_MESSAGE_H

/* Prints a line, unless this process has had one. `cause` is an errno, or 0. With a cause it may
 * call malloc, so the heap must not be locked. */
void mpd_alloc_complain(int cause, const char *consequence, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For when going on would damage the program's data. */
_Noreturn void mpd_alloc_abort(const char *reason);

/* Notes which file the standard error is. Call once, at start-up. */
void mpd_message_start(void);

#endif
