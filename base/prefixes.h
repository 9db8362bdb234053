/* How a text starts. The text may be NULL, which starts with nothing. */
#ifndef MPD_BASE_PREFIXES_H
#define MPD_BASE_PREFIXES_H

#include <stdbool.h>
#include <string.h>

static inline bool mpd_starts_with(const char *text, const char *prefix) {
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The list ends with NULL. */
static inline bool mpd_starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !mpd_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

#endif
