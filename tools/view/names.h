/* Function names for people. */
#ifndef MPDATA_TOOLS_VIEW_NAMES_H
#define MPDATA_TOOLS_VIEW_NAMES_H

#include <mpdata/names.h>

/* Allocated and not yet escaped; NULL if memory ran out. */
static inline char *function_label(const mpd_function *function, bool full) {
    char *label = NULL;
    mpd_function_label(function, full ? MPD_NAME_FULL : MPD_NAME_SHORT, &label, NULL);
    return label;
}

#endif
