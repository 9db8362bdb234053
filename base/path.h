/* File paths as text. */
#ifndef MPD_BASE_PATH_H
#define MPD_BASE_PATH_H

#include <string.h>

static inline const char *mpd_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Drops empty steps, "./" and "name/../" in place, so that a file has one spelling. */
void mpd_tidy_path(char *path);

#endif
