/* One context as a row of a ranking, which has met all of its chains. */
#ifndef MPD_SUMMARY_CONTEXT_ROWS_H
#define MPD_SUMMARY_CONTEXT_ROWS_H

#include "summary/ranking.h"

/* The four counters that a row adds up. */
typedef struct mpd_context_sums {
    uint64_t allocations, bytes, lifetime, density;
} mpd_context_sums;

/* Where a stack's site is, and the filter marks of all its frames. */
typedef struct mpd_site_place {
    uint32_t chain; /* MPD_NONE for an empty stack */
    size_t depth;
    uint8_t distance, marks;
} mpd_site_place;

/* Sets the figures of the row. */
void mpd_row_sums_start(mpd_row_sums *summed, mpd_context_sums sums, mpd_class class);

/* The same for a context's counters. False if the ranking's filters reject them. */
bool mpd_row_sums_of_counters(mpd_row_sums *summed, const mpd_ranking *ranking,
                              const mpd_counters *counters);

mpd_site_place mpd_find_site(const mpd_ranking *ranking, const mpd_stack *stack);
bool mpd_marks_pass(const mpd_ranking *ranking, uint8_t marks);

/* Sets the row's site and leaf. */
void mpd_row_sums_place(mpd_row_sums *summed, const mpd_ranking *ranking, const mpd_stack *stack,
                        const mpd_site_place *place);

void mpd_row_sums_set_key(mpd_row_sums *summed, const mpd_rank_options *options);

#endif
