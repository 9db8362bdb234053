/* Adds a block to the figures of its context's ended blocks. The runtime does so when the block is
 * freed, and `mpdata record` for the blocks that are still live. */
#ifndef MPD_RECORDER_MEASURE_H
#define MPD_RECORDER_MEASURE_H

#include "format/record_layout.h"
#include "recorder/shared/counts.h"
#include "recorder/shared/live_layout.h"

static inline uint32_t mpd_narrow(uint64_t value) {
    return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

static inline void mpd_widen_range(uint32_t *min, uint32_t *max, uint32_t value) {
    *min = value < *min ? value : *min;
    *max = value > *max ? value : *max;
}

/* Only for a dump with MPD_REC_ACCESSES. */
static inline mpd_rec_accesses *mpd_accesses_of(mpd_rec_context *context) {
    return (mpd_rec_accesses *)(context + 1);
}

static inline uint32_t *mpd_histogram_counts(mpd_rec_row *row) {
    return (uint32_t *)(row + 1);
}

/* Returns the lifetime. A birth just after `now_ms` comes from another thread's later clock. */
static inline uint32_t mpd_measure_lifetime(mpd_rec_context *context, uint32_t birth_ms,
                                            uint32_t now_ms) {
    const uint32_t lifetime = birth_ms - now_ms < UINT16_MAX ? 0 : now_ms - birth_ms;
    context->last_end_ms = now_ms;
    mpd_widen_range(&context->min_lifetime_ms, &context->max_lifetime_ms, lifetime);
    return lifetime;
}

void mpd_measure_accesses(mpd_rec_accesses *accesses, uint64_t count, uint64_t size,
                          uint32_t lifetime_ms);

/* How many counts the histogram of a block has. */
uint32_t mpd_histogram_length(uint64_t block_size);

/* The size of the row that must replace `row` to hold `length` counts, or 0 if it has room. */
uint32_t mpd_histogram_row_size(const mpd_rec_row *row, uint32_t length);

void mpd_measure_histogram(mpd_rec_accesses *accesses, mpd_rec_row *row, const mpd_counts *counts,
                           const mpd_live_block *block);

#endif
