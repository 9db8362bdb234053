/* The live bytes of the whole process: their peak, and their course over time. */
#ifndef MPD_RECORDER_LEVEL_H
#define MPD_RECORDER_LEVEL_H

#include "format/record_layout.h"
#include "recorder/tables/lock.h"

#include <stdbool.h>

enum {
    MPD_FIRST_SERIES_SHIFT = 8
};

typedef struct mpd_level {
    mpd_turn turn;
    int64_t bytes, peak;
} mpd_level;

/* True if the change took the level to its peak. */
bool mpd_level_change(mpd_level *level, mpd_rec_header *header, int64_t change, uint64_t now_us);

#endif
