/* The well-known functions that do nothing but pass a request for memory on. */
#ifndef MPD_SUMMARY_NAMES_WRAPPERS_H
#define MPD_SUMMARY_NAMES_WRAPPERS_H

#include <stdbool.h>

/* Judges by the linkage name alone, so the list holds no name that another program would give to an
 * ordinary function. */
bool mpd_is_known_wrapper(const char *name);

#endif
