/* The sum of several cursors: one pass in canonical order, in which equal stacks are combined. */
#ifndef MPD_MERGE_K_WAY_H
#define MPD_MERGE_K_WAY_H

#include "format/entry_cursor.h"

/* One cursor of a sum. */
typedef struct mpd_term {
    mpd_entry_cursor *cursor;
    uint64_t weight;
    uint32_t *chain_rows; /* the sum's row for each chain of the cursor's input */
    size_t chain_count;
    unsigned level; /* how often its contexts have been summed and packed */
} mpd_term;

/* The entry lasts until this returns, and its frames are not counted. */
typedef mpd_status mpd_sum_fn(void *user, mpd_entry *sum, mpd_error *err);

/* `ranks` has the place in canonical order of each of the sum's `chain_count` chains, and the
 * terms' stacks will name chains by it. */
mpd_status mpd_start_terms(const mpd_term *terms, size_t count, const uint32_t *ranks,
                           size_t chain_count, unsigned threads, mpd_error *err);

/* Visits the sums of started terms, from the stack `from` up to but without `until`. Either may be
 * NULL. Afterwards the terms can only be freed. */
mpd_status mpd_sum_between(const mpd_term *terms, size_t count, const mpd_stack *from,
                           const mpd_stack *until, mpd_sum_fn *visit, void *user, mpd_error *err);

/* Starts the terms, and visits all their sums. */
mpd_status mpd_k_way(const mpd_term *terms, size_t count, const uint32_t *ranks, size_t chain_count,
                     unsigned threads, mpd_sum_fn *visit, void *user, mpd_error *err);

#endif
