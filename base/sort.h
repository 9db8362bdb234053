/* Sorting. */
#ifndef MPD_BASE_SORT_H
#define MPD_BASE_SORT_H

#include "base/sequence.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A row's sort key and the index it had. */
typedef struct mpd_keyed_row {
    uint64_t high, low;
    uint32_t index;
} mpd_keyed_row;

static inline bool mpd_same_key(const mpd_keyed_row *a, const mpd_keyed_row *b) {
    return a->high == b->high && a->low == b->low;
}

/* Stable, and several times faster than qsort on long tables. False if memory ran out. */
bool mpd_sort_keyed_rows(mpd_keyed_row *rows, size_t count);
bool mpd_sort_keyed_rows_on(unsigned threads, mpd_keyed_row *rows, size_t count);

/* qsort, but `items` may be NULL if there are none. */
void mpd_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *));

/* Sorts, drops repeats and returns the new count. */
size_t mpd_sort_unique(void *items, size_t count, size_t item_size,
                       int (*compare)(const void *, const void *));

/* Comparisons of uint32_t, uint64_t and `const char *` items. */
int mpd_compare_u32(const void *a, const void *b);
int mpd_compare_u64(const void *a, const void *b);
int mpd_compare_text(const void *a, const void *b);

#endif
