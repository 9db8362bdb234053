/* Finds the stack of each block of a dump, for one batch of blocks after another. */
#ifndef MPD_READER_RAW_PAIRING_H
#define MPD_READER_RAW_PAIRING_H

#include "base/map.h"
#include "reader/raw/dump.h"
#include "reader/source.h"

typedef struct mpd_raw_pairing {
    /* The caller sets these, and zeroes the rest. */
    mpd_dump *dump;
    const mpd_source *source;
    unsigned threads;
    size_t batch_bytes; /* about as much of the file makes a batch */

    size_t longest_stack; /* of the whole dump */
    size_t blocks_left;   /* after the current batch */

    /* The current batch. */
    size_t count;
    size_t *block_at, *stack_at; /* where each block, and the addresses of its stack, lie */
    size_t *addresses_before;    /* in the stacks before each; one more gives those of all */

    size_t batch_size;
    mpd_cursor blocks, stacks;  /* after the current batch */
    uint64_t *wanted_ids, *ids; /* of each block's stack, and of each stack */
    mpd_run_span span;
    bool is_in_order;        /* the nth block has the nth stack */
    bool has_unused_batch;   /* checking the dump has left its only batch in place */
    uint64_t addresses_left; /* that stacks out of order may still add up to */
    mpd_map row_by_id;       /* of the next table, which is only for those */
    MPD_VEC(mpd_raw_stack) all_stacks;
} mpd_raw_pairing;

/* Checks all blocks and stacks, and sets the dump's `run_ms`. Free the pairing whether or not this
 * succeeds. */
mpd_status mpd_raw_pairing_start(mpd_raw_pairing *pairing, mpd_error *err);

/* Moves to the next batch. A dump without blocks has one that is empty. */
mpd_status mpd_raw_pairing_next(mpd_raw_pairing *pairing, mpd_error *err);

void mpd_raw_pairing_free(mpd_raw_pairing *pairing);

static inline size_t mpd_raw_stack_depth(const mpd_raw_pairing *pairing, size_t block) {
    return pairing->addresses_before[block + 1] - pairing->addresses_before[block];
}

#endif
