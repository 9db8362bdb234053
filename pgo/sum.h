/* Adding up records, by the rules of spec/pgo.md. A zeroed sum is empty. */
#ifndef MPD_PGO_SUM_H
#define MPD_PGO_SUM_H

#include "base/intern.h"
#include "pgo/counters.h"

typedef enum mpd_pgo_trouble {
    MPD_PGO_COUNTER_MISMATCH,
    MPD_PGO_BITMAP_MISMATCH,
    MPD_PGO_SITE_MISMATCH,
    MPD_PGO_OVERFLOW,
    MPD_PGO_TROUBLE_COUNT
} mpd_pgo_trouble;

typedef struct mpd_pgo_total {
    mpd_pgo_record record; /* all that it points at is the sum's, and may be changed */
    const char *input;     /* one whose counters are in it; borrowed */
    /* NULL, or for each mpd_pgo_trouble an input that met it or NULL. */
    const char **troubles;
} mpd_pgo_total;

typedef struct mpd_pgo_sum {
    MPD_VEC(mpd_pgo_total) totals;
    mpd_intern keys; /* of GUID and hash; numbered as the totals are */
    size_t expected; /* the total after the one last added to */
    mpd_arena storage;
} mpd_pgo_sum;

/* These are false if memory ran out, and may reorder the values of the sites that they are given.
 */
bool mpd_pgo_sum_add(mpd_pgo_sum *sum, const mpd_pgo_record *record, uint64_t weight,
                     const char *input);
bool mpd_pgo_sum_add_total(mpd_pgo_sum *sum, const mpd_pgo_total *from);
bool mpd_pgo_sum_absorb(mpd_pgo_sum *sum, const mpd_pgo_sum *other);

/* Keeps a record as it is, even beside an equal one. Not for a sum that is also added to. */
bool mpd_pgo_sum_append(mpd_pgo_sum *sum, const mpd_pgo_record *record);

void mpd_pgo_sum_free(mpd_pgo_sum *sum);

#endif
