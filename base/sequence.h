/* Long sequences that share long prefixes, as call stacks do. */
#ifndef MPD_BASE_SEQUENCE_H
#define MPD_BASE_SEQUENCE_H

#include "base/prefetch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A sequence of indexes, each below MPD_NONE. */
typedef struct mpd_sequence {
    const uint32_t *items;
    uint32_t count;
    uint32_t tag; /* the caller's; orders equal sequences */
} mpd_sequence;

__attribute__((always_inline)) static inline void
mpd_prefetch_sequence(const mpd_sequence *sequence) {
    if (sequence->count)
        mpd_prefetch(sequence->items, sequence->count * sizeof *sequence->items);
}

/* Dictionary order, a prefix first. Ignores tags. */
int mpd_sequence_compare(const mpd_sequence *a, const mpd_sequence *b);

/* The length of the common prefix, which is known to be at least `depth`. */
static inline uint32_t mpd_sequence_shared_from(const mpd_sequence *a, const mpd_sequence *b,
                                                uint32_t depth) {
    uint32_t limit = a->count < b->count ? a->count : b->count;
    while (depth + 4 <= limit &&
           memcmp(a->items + depth, b->items + depth, 4 * sizeof(uint32_t)) == 0)
        depth += 4;
    while (depth < limit && a->items[depth] == b->items[depth])
        depth++;
    return depth;
}

static inline uint32_t mpd_sequence_shared(const mpd_sequence *a, const mpd_sequence *b) {
    return mpd_sequence_shared_from(a, b, 0);
}

/* Every item is below `bound`. False if memory ran out. */
bool mpd_sort_sequences(mpd_sequence *sequences, size_t count, size_t bound, unsigned threads);

#endif
