/* MPDATA_ALLOC, and the library's one message. */
#ifndef MPD_ALLOCATOR_SETTINGS_H
#define MPD_ALLOCATOR_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Paths are absolute, because the program may change its directory. Empty or 0 is not set. */
typedef struct mpd_alloc_settings {
    char report[PATH_MAX], backing[PATH_MAX];
    double interval; /* seconds */
} mpd_alloc_settings;

/* Read on the first call. A bad setting is left out. */
const mpd_alloc_settings *mpd_alloc_get_settings(void);

/* Prints a line on standard error, unless this process has had one. `cause` is an errno, or 0. */
void mpd_alloc_complain(int cause, const char *consequence, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* False if writing a file of this size would end the program with SIGXFSZ. */
bool mpd_alloc_may_write(size_t size);

#endif
