/* The thresholds that the inputs of a merge store, where they are not LLVM's defaults. */
#ifndef MPD_FORMAT_CHOSEN_THRESHOLDS_H
#define MPD_FORMAT_CHOSEN_THRESHOLDS_H

#include <mpdata/summary.h>

/* A zeroed one has seen none. */
typedef struct mpd_chosen_thresholds {
    mpd_thresholds first;
    uint32_t count; /* of different ones, up to 2 */
} mpd_chosen_thresholds;

void mpd_chosen_thresholds_add(mpd_chosen_thresholds *chosen, const mpd_summary *stored);

#endif
