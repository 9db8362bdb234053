/* Sums the cold bytes that get no hint, by cause and by position, for both `match` and `audit`. */
#ifndef MPD_MATCHER_LOSSES_H
#define MPD_MATCHER_LOSSES_H

#include "base/map.h"
#include "base/vec.h"

typedef struct mpd_loss_sum {
    uint32_t cause;
    uint32_t position; /* the first location that has it, or MPD_NONE for an empty stack */
    uint64_t contexts, bytes;
    uint64_t largest_bytes; /* of one context */
    uint32_t example;       /* the caller's note on that context */
} mpd_loss_sum;

/* A zeroed one is empty. */
typedef struct mpd_loss_sums {
    MPD_VEC(mpd_loss_sum) rows;
    mpd_map by_position_and_cause;
} mpd_loss_sums;

/* Adds one context. False if memory ran out. */
bool mpd_loss_sums_add(mpd_loss_sums *sums, uint32_t cause, uint32_t position, uint64_t bytes,
                       uint32_t example);

/* Puts the largest first. Nothing can be added afterwards. */
void mpd_loss_sums_sort(mpd_loss_sums *sums);

void mpd_loss_sums_free(mpd_loss_sums *sums);

static inline void mpd_add_if(bool condition, uint64_t *sum, uint64_t bytes) {
    *sum = mpd_add_saturating(*sum, condition ? bytes : 0);
}

#endif
