/* The rows of two rankings, side by side. */
#ifndef MPD_SUMMARY_PAIRING_H
#define MPD_SUMMARY_PAIRING_H

#include "base/intern.h"
#include "summary/stack_keys.h"

#include <mpdata/diff.h>

enum {
    MPD_BEFORE,
    MPD_AFTER,
    MPD_SIDES
};

typedef struct mpd_row_pair {
    mpd_change change;
    const mpd_row_sums *sides[MPD_SIDES];
    uint64_t stake; /* how large the change is, in the figure that is compared */
} mpd_row_pair;

typedef MPD_VEC(mpd_row_pair) mpd_row_pairs;

/* What counts of a frame when rows are paired. */
typedef struct mpd_frame_key {
    uint64_t function;
    uint32_t line_offset, column;
} mpd_frame_key;

typedef struct mpd_pairing {
    mpd_stack_keys spellers[MPD_SIDES];
    mpd_intern frames;       /* of mpd_frame_key */
    mpd_intern frame_shapes; /* the same without line offsets, once moves are sought */
    mpd_u32s shape_of_frame;

    /* Of the rows since the last mpd_pairing_clear. */
    mpd_row_pairs pairs;
    mpd_intern stacks; /* of frame numbers; numbers the pairs */
    mpd_arena sums;    /* of rows that share one side of a pair */
} mpd_pairing;

/* The pairing must not move afterwards. */
void mpd_pairing_start(mpd_pairing *pairing, const mpd_ranking *const rankings[MPD_SIDES]);

/* Borrows the row. False if memory ran out. */
bool mpd_pairing_add(mpd_pairing *pairing, int side, const mpd_row_sums *summed);

/* Likewise, but adds the row to one side of a pair that the caller has chosen. */
bool mpd_pairing_add_to(mpd_pairing *pairing, const mpd_row_sums **side,
                        const mpd_row_sums *summed);

void mpd_pairing_clear(mpd_pairing *pairing);
void mpd_pairing_free(mpd_pairing *pairing);

/* Orders two rows of one ranking. It ignores their sums, so adding to a row does not move it. */
static inline int mpd_compare_ranks(const mpd_row_sums *a, const mpd_row_sums *b) {
    return a->key != b->key ? MPD_ORDER(b->key, a->key) : MPD_ORDER(a->serial, b->serial);
}

#endif
