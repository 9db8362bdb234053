/* Turning one context into a row. The ranking must already know all chains of its stack. */
#ifndef MPD_SUMMARY_CONTEXT_ROWS_H
#define MPD_SUMMARY_CONTEXT_ROWS_H

#include "summary/ranking.h"

/* What a row takes from a context's counters. */
typedef struct mpd_context_sums {
    uint64_t allocations, bytes, lifetime, density;
    mpd_usage usage;
    mpd_class class;
    bool has_class;
} mpd_context_sums;

/* Where a stack's site is, and the filter marks of all its frames. */
typedef struct mpd_site_place {
    uint32_t chain; /* MPD_NONE for an empty stack */
    size_t depth;
    uint8_t distance, marks;
} mpd_site_place;

/* Sets the figures of the row. */
void mpd_row_sums_start(mpd_row_sums *summed, const mpd_context_sums *sums);

/* The same for a context's counters. False if the ranking's filters reject them. */
bool mpd_row_sums_of_counters(mpd_row_sums *summed, const mpd_ranking *ranking,
                              const mpd_counters *counters);

mpd_site_place mpd_find_site(const mpd_ranking *ranking, const mpd_stack *stack);

/* Whether the stack passes the filters on frames and types. */
bool mpd_stack_passes(const mpd_ranking *ranking, const mpd_stack *stack,
                      const mpd_site_place *place);

/* Sets the row's site and leaf. */
void mpd_row_sums_place(mpd_row_sums *summed, const mpd_ranking *ranking, const mpd_stack *stack,
                        const mpd_site_place *place);

void mpd_row_sums_set_key(mpd_row_sums *summed, const mpd_rank_options *options);

typedef mpd_status mpd_row_sums_fn(void *user, const mpd_row_sums *summed, mpd_error *err);

/* Visits the rows that the ranking kept or, with `ignores_limit`, reads the profile again and
 * visits each context that passes the filters. It stops at the first failure, and returns it. */
mpd_status mpd_each_row_sums(const mpd_ranking *ranking, bool ignores_limit, mpd_row_sums_fn *visit,
                             void *user, mpd_error *err);

#endif
