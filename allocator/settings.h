/* MPDATA_ALLOC. */
#ifndef MPD_ALLOCATOR_SETTINGS_H
#define MPD_ALLOCATOR_SETTINGS_H

#include <limits.h>

/* Paths are absolute, because the program may change its directory. Empty or 0 is not set. */
typedef struct mpd_alloc_settings {
    char report[PATH_MAX], backing[PATH_MAX];
    double interval; /* seconds */
} mpd_alloc_settings;

/* Read on the first call. A bad setting is left out. */
const mpd_alloc_settings *mpd_alloc_get_settings(void);

#endif
