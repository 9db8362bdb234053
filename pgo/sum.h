/* Adding up records, by the rules of spec/pgo.md. A zeroed sum is empty. */
#ifndef MPD_PGO_SUM_H
#define MPD_PGO_SUM_H

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/prefetch.h"
#include "base/vec.h"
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

/* What most additions need of a total, close together. */
typedef struct mpd_pgo_row {
    uint64_t guid, hash;
    const char *name;
    uint32_t name_size;
    uint32_t
        plain_count; /* of its counters, if they are within the cap and all that it has; or 0 */
    mpd_pgo_total *total;
} mpd_pgo_row;

typedef struct mpd_pgo_sum {
    MPD_VEC(mpd_pgo_row) rows;
    uint32_t *slots; /* a hash table of row numbers from 1 */
    size_t slot_count;
    uint64_t seed;
    size_t expected; /* the row after the one last found */
    bool has_troubles;
    mpd_arena totals, names, storage; /* the last has all else that totals point at */
} mpd_pgo_sum;

const mpd_pgo_row *mpd_pgo_sum_search(mpd_pgo_sum *sum, uint64_t guid, uint64_t hash);

/* NULL if there is none. Profiles of one binary list their functions in one order, so a search is
 * seldom needed. */
static inline const mpd_pgo_row *mpd_pgo_sum_find(mpd_pgo_sum *sum, uint64_t guid, uint64_t hash) {
    size_t row = sum->expected;
    if (row >= sum->rows.count || sum->rows.items[row].guid != guid ||
        sum->rows.items[row].hash != hash)
        return mpd_pgo_sum_search(sum, guid, hash);
    sum->expected++;
    return &sum->rows.items[row];
}

/* Fetches the names of the rows that are expected soon. */
__attribute__((always_inline)) static inline void
mpd_pgo_sum_prefetch_next(const mpd_pgo_sum *sum) {
    size_t ahead = sum->expected + 2 * MPD_PREFETCH_DISTANCE;
    if (ahead < sum->rows.count)
        mpd_prefetch(sum->rows.items[ahead].name, sum->rows.items[ahead].name_size);
}

void mpd_pgo_sum_prefetch(const mpd_pgo_sum *sum, const mpd_pgo_record *record);

/* As many real counts as a total with a `plain_count` has. They need not be aligned. */
typedef struct mpd_pgo_increment {
    mpd_pgo_total *total;
    const void *counts;
} mpd_pgo_increment;

/* These are false if memory ran out, and may reorder the values of the sites that they are given.
 */
bool mpd_pgo_sum_expect(mpd_pgo_sum *sum, const mpd_pgo_record *records, size_t count);
bool mpd_pgo_sum_increase(mpd_pgo_sum *sum, const mpd_pgo_increment *increments, size_t count,
                          uint64_t weight, const char *input);
bool mpd_pgo_sum_add(mpd_pgo_sum *sum, const mpd_pgo_record *record, uint64_t weight,
                     const char *input);
bool mpd_pgo_sum_add_total(mpd_pgo_sum *sum, const mpd_pgo_total *from);
bool mpd_pgo_sum_absorb(mpd_pgo_sum *sum, const mpd_pgo_sum *other);

/* Keeps a record as it is, even beside an equal one. Not for a sum that is also added to. */
bool mpd_pgo_sum_append(mpd_pgo_sum *sum, const mpd_pgo_record *record);

void mpd_pgo_sum_free(mpd_pgo_sum *sum);

#endif
