/* Long sequences that share long prefixes, as call stacks do. */
#ifndef MPD_BASE_SEQUENCE_H
#define MPD_BASE_SEQUENCE_H

#include "base/prefetch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

uint32_t mpd_sequence_shared(const mpd_sequence *a, const mpd_sequence *b);

/* Every item is below `bound`. False if memory ran out. */
bool mpd_sort_sequences(mpd_sequence *sequences, size_t count, size_t bound, unsigned threads);

#endif
