/* The rows of two rankings, side by side. */
#ifndef MPD_SUMMARY_PAIRING_H
#define MPD_SUMMARY_PAIRING_H

#include "base/intern.h"
#include "summary/ranking.h"

#include <mpdata/diff.h>

enum {
    MPD_BEFORE,
    MPD_AFTER,
    MPD_SIDES
};

typedef struct mpd_row_pair {
    mpd_change change;
    const mpd_tally *sides[MPD_SIDES];
    uint64_t stake; /* in bytes */
    size_t serial;
} mpd_row_pair;

typedef MPD_VEC(mpd_row_pair) mpd_row_pairs;

/* What counts of a frame when rows are paired. */
typedef struct mpd_frame_key {
    uint64_t function;
    uint32_t line_offset, column;
} mpd_frame_key;

typedef struct mpd_pairing {
    mpd_row_pairs *pairs;
    mpd_intern frames; /* of mpd_frame_key */
    mpd_intern stacks; /* of frame numbers; numbers the pairs */
} mpd_pairing;

#endif
