/* Contexts in their usual records, which can be read once, in canonical order. Readers make such
 * cursors, and a merge sums them.
 *
 * Canonical order depends only on the frames, so contexts that are sorted under one table of chains
 * are sorted under any other that is in canonical order. */
#ifndef MPD_FORMAT_ENTRY_CURSOR_H
#define MPD_FORMAT_ENTRY_CURSOR_H

#include "base/error.h"
#include "format/tables.h"

/* The first field of each kind of cursor. */
typedef struct mpd_entry_cursor {
    /* Called once, before `next`. Stacks will name chain `i` of the cursor's input `chain_rows[i]`,
     * which is below `row_count`. That array lasts as long as the cursor. */
    mpd_status (*start)(struct mpd_entry_cursor *cursor, const uint32_t *chain_rows,
                        size_t row_count, unsigned threads, mpd_error *err);
    /* Gives an entry that lasts until the next call, or NULL at the end. A stack may come several
     * times in a row. Frames need not be counted. */
    mpd_status (*next)(struct mpd_entry_cursor *cursor, const mpd_entry **out, mpd_error *err);
    void (*free)(struct mpd_entry_cursor *cursor);
    size_t count;  /* of its entries */
    size_t memory; /* about as many bytes as freeing it would give back */

    /* Optional, so that threads can share the work. A started cursor can be copied from any of its
     * stops, which are entries spread evenly from its first on. A copy can only be read and freed,
     * before the original is. NULL if memory ran out. */
    size_t stop_count;
    struct mpd_entry_cursor *(*copy_at)(const struct mpd_entry_cursor *cursor, size_t stop);
} mpd_entry_cursor;

#endif
