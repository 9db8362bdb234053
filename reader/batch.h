/* A cursor over contexts that arrived in no order. It sorts their stacks when it is started, and
 * reads the counters of each only when its turn comes. */
#ifndef MPD_READER_BATCH_H
#define MPD_READER_BATCH_H

#include "format/entry_cursor.h"

/* The first field of a reader's own struct. The reader fills in the arrays, `data`, `read_counters`
 * and the cursor's `free` and `count`, and adds the size of `data` to the cursor's `memory`. */
typedef struct mpd_batch {
    mpd_entry_cursor cursor;
    mpd_stack *stacks; /* none is empty; the tag indexes `counters_at` */
    uint32_t *chains;  /* the items of all stacks, and zeros between them */
    size_t chain_count;
    size_t *counters_at; /* offsets in `data` */
    const uint8_t *data;
    /* Any thread may call it. `histogram` is room for that of the counters. False if memory ran
     * out. */
    bool (*read_counters)(const struct mpd_batch *batch, size_t offset, mpd_counters *counters,
                          mpd_u64s *histogram);

    const struct mpd_batch *original; /* itself, unless it is a copy */
    size_t next;
    mpd_entry entry;
    mpd_u64s histogram;
} mpd_batch;

/* Makes room for at most `count` stacks with `chain_count` items in all. False if memory ran out.
 * Call mpd_batch_clear either way. */
bool mpd_batch_start(mpd_batch *batch, size_t count, size_t chain_count);
void mpd_batch_clear(mpd_batch *batch);

/* A cursor over copies of entries in their usual records. NULL if memory ran out. */
mpd_entry_cursor *mpd_batch_of_entries(mpd_entry *const *entries, size_t count);

#endif
